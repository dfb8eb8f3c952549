import type {
  RolloutTrace,
  SpanLink,
} from '@throughline/backstage-plugin-common';
import { APPLIES, aSpan } from '../__testUtils__/replies';
import { followLinks } from './followLinks';

function traced(
  stage: string,
  after: string[],
  outside: SpanLink[] = [],
): RolloutTrace {
  const links = after.map((traceId): SpanLink => ({
    kind: 'promotion',
    traceId,
    spanId: 'root',
  }));
  return {
    id: stage,
    stage,
    traits: APPLIES,
    release: 1,
    state: 'Succeeded',
    traceId: stage,
    spans: [aSpan(stage, { links: [...links, ...outside] })],
  };
}

describe('followLinks', () => {
  it('puts parallel stages side by side, and a shared ancestor once, behind them', () => {
    const { generations } = followLinks({
      rollouts: [
        traced('prod', ['dev', 'eu', 'us']),
        traced('dev', []),
        traced('eu', ['dev']),
        traced('us', ['dev']),
      ],
    });
    expect(generations.map(each => each.map(rollout => rollout.stage))).toEqual(
      [['prod'], ['eu', 'us'], ['dev']],
    );
  });

  it("lists each outside trace once, CI runs first, and says which is a workload's own", () => {
    const context: SpanLink = {
      kind: 'context',
      traceId: 'ticket',
      spanId: '1',
    };
    const ci: SpanLink = { kind: 'ci', traceId: 'build', spanId: '2' };
    const dev = traced('dev', [], [context, ci]);
    dev.spans.push(
      aSpan('api', {
        attributes: { 'throughline.span.kind': 'workload' },
        links: [{ kind: 'ci', traceId: 'api-build', spanId: '3' }],
      }),
    );

    const { outside } = followLinks({
      rollouts: [traced('prod', ['dev'], [context, ci]), dev],
    });
    expect(outside.map(({ traceId, workload }) => [traceId, workload])).toEqual(
      [
        ['build', undefined],
        ['api-build', 'api'],
        ['ticket', undefined],
      ],
    );
  });
});
