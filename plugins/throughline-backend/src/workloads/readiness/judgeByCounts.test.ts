import { WORKLOAD_KINDS } from '../../wiring/builtIn';

function judge(kind: string, status: object, spec: object = {}) {
  const rules = WORKLOAD_KINDS.find(kind)!;
  return rules.judge({
    kind,
    rules,
    object: {
      metadata: { generation: 2 },
      spec: { replicas: 3, ...spec },
      status: { observedGeneration: 2, ...status },
    },
  } as any);
}

const all = { replicas: 3, updatedReplicas: 3, availableReplicas: 3 };

describe('a discovered workload', () => {
  it('is not ready by a status from before its change, or while an old pod is left', () => {
    expect(judge('Deployment', { ...all, observedGeneration: 1 }).outcome).toBe(
      'waiting',
    );
    expect(judge('Deployment', { ...all, replicas: 4 }).outcome).toBe(
      'waiting',
    );
    expect(judge('Deployment', all).outcome).toBe('done');
  });

  it("is ready once a StatefulSet's partition is updated", () => {
    const partitioned = { updateStrategy: { rollingUpdate: { partition: 2 } } };
    expect(
      judge('StatefulSet', { ...all, updatedReplicas: 0 }, partitioned).outcome,
    ).toBe('waiting');
    expect(
      judge('StatefulSet', { ...all, updatedReplicas: 1 }, partitioned).outcome,
    ).toBe('done');
  });

  it.each([3, 7])(
    'waits for a person while a partition of %i keeps all 3 pods back',
    partition => {
      const spec = { updateStrategy: { rollingUpdate: { partition } } };
      expect(
        judge('StatefulSet', { ...all, updatedReplicas: 0 }, spec),
      ).toMatchObject({
        outcome: 'waiting',
        patient: true,
        reason: expect.stringContaining(
          `partition of ${partition} keeps every pod`,
        ),
      });
      expect(judge('StatefulSet', all, spec).outcome).toBe('done');
      expect(judge('StatefulSet', {}, { ...spec, replicas: 0 }).outcome).toBe(
        'done',
      );
    },
  );

  it('has no deadline while it waits for a person', () => {
    expect(
      judge(
        'StatefulSet',
        { ...all, updatedReplicas: 0 },
        { updateStrategy: { type: 'OnDelete' } },
      ).patient,
    ).toBe(true);
    expect(judge('Deployment', {}, { paused: true }).patient).toBe(true);
    expect(judge('Deployment', {}).patient).toBe(false);
  });

  it('fails when Argo Rollouts gives up', () => {
    expect(
      judge('Rollout', {
        observedGeneration: '2',
        phase: 'Degraded',
        message: 'RolloutAborted',
      }),
    ).toMatchObject({
      outcome: 'failed',
      reason: 'Argo Rollouts says that it is Degraded: RolloutAborted',
    });
  });
});
