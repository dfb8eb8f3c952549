import { lint, SPEC, taskFile } from '../__testUtils__/sources';

const api = { 'api.yaml': SPEC };

describe('a task', () => {
  const container = (fields: string): string[] =>
    lint({
      ...api,
      't.yaml': taskFile('t', `{ container: { image: a, ${fields} } }`),
    });

  it('may read Secrets and lower its privileges', () => {
    const env =
      'env: [{ name: A, valueFrom: { secretKeyRef: { name: db, key: url } } }]';
    const security =
      'securityContext: { runAsUser: 1000, privileged: no, capabilities: { drop: [ALL] } }';
    expect(
      container(
        `${env}, envFrom: [{ configMapRef: { name: a } }], ${security}`,
      ),
    ).toEqual([]);
  });

  it.each([
    ['volumeMounts: [{ name: host }]', '"volumeMounts" is not allowed'],
    ['ports: [{ hostPort: 80 }]', '"ports" is not allowed'],
    ['securityContext: { privileged: true }', 'may only lower'],
    ['securityContext: { allowPrivilegeEscalation: on }', 'may only lower'],
    ['securityContext: { runAsNonRoot: false }', 'may only lower'],
    [
      'securityContext: { capabilities: { add: [SYS_ADMIN] } }',
      'may only lower',
    ],
    ['securityContext: { procMount: Unmasked }', 'may only lower'],
    ['securityContext: { runAsUser: 0 }', 'runAsUser cannot be "0"'],
    [
      'securityContext: { seccompProfile: { type: Unconfined } }',
      'cannot be "Unconfined"',
    ],
    ['env: [{ name: TRACEPARENT, value: a }]', 'sets it for every task'],
    ['env: [{ name: A }, { name: A }]', 'set twice'],
    [
      'env: [{ name: A, value: a, valueFrom: { fieldRef: { fieldPath: metadata.name } } }]',
      'both value and valueFrom',
    ],
    ['envFrom: [{ prefix: A }]', 'exactly one source'],
    [
      'resources: { requests: { cpu: 2 }, limits: { cpu: 1 } }',
      'above its limit',
    ],
  ])('may not have %s', (fields, message) => {
    const problems = container(fields);
    expect(problems).toEqual([expect.stringMatching(/^t.yaml:4:\d+: error: /)]);
    expect(problems).toEqual([expect.stringMatching(message)]);
  });

  it.each([
    [
      '{ container: { image: a }, volumes: [a] }',
      'a repo cannot choose volumes',
    ],
    ['{ container: { image: a }, timeout: 300 }', 'it needs the units'],
    ['{ container: { command: [a] } }', 'spec.container.image is missing'],
    ['{}', 'exactly one thing to run'],
  ])('is refused with the spec %s', (spec, message) => {
    expect(lint({ ...api, 't.yaml': taskFile('t', spec) })).toEqual([
      expect.stringContaining(message),
    ]);
  });
});
