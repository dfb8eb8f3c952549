import { parseSource } from './parseSource';

const parse = (files: Record<string, string>) =>
  parseSource(
    Object.entries(files).map(([path, content]) => ({ path, content })),
    { app: 'shop' },
  );
const task = (version: string) => ({
  'api.yaml': 'version: 3\ncontext: { preDeploymentTasks: [hello] }',
  'task.yaml': `apiVersion: lifecycle.keptn.sh/${version}
kind: KeptnTaskDefinition
metadata: { name: hello }
spec: { container: { name: hello, image: busybox } }`,
});

describe('a deprecated form', () => {
  it('of a spec is still read, with a warning that names version 3', () => {
    const { definition, problems } = parse({ 'api.yaml': 'version: 2' });
    expect(definition?.workloads).toMatchObject([{ name: 'api' }]);
    expect(problems).toMatchObject([
      {
        severity: 'warning',
        file: 'api.yaml',
        line: 1,
        fix: expect.stringContaining('version 3'),
      },
    ]);
  });

  it.each(['v1alpha3', 'v1beta1'])(
    "of Keptn's, %s, gives what v1 gives, with a warning that names v1",
    version => {
      const current = parse(task('v1'));
      const old = parse(task(version));
      expect(current).toMatchObject({ definition: {}, problems: [] });
      expect(old.definition).toEqual(current.definition);
      expect(old.problems).toMatchObject([
        {
          severity: 'warning',
          file: 'task.yaml',
          fix: expect.stringContaining('lifecycle.keptn.sh/v1,'),
        },
      ]);
    },
  );
});
