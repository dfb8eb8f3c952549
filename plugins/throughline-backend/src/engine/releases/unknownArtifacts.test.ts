import type { AppDefinition } from '@throughline/backstage-plugin-spec';
import { composeSnapshot } from './composeSnapshot';

it.each([
  ['declares others', ['chart'], [], ['shop has no artifact "sbom".']],
  ['declares that one', ['chart', 'sbom'], [], []],
  ['declares none', [], [], []],
  ['has it on record', ['chart'], ['sbom'], []],
])(
  'judges an artifact for an app that %s',
  (_, declared, recorded: string[], messages) => {
    const { problems } = composeSnapshot({
      app: 'shop',
      definition: {
        workloads: [],
        artifacts: declared.map(name => ({ name, version: '1' })),
      } as unknown as AppDefinition,
      request: { artifacts: { sbom: '2' } },
      heritage: {
        workloads: new Map(),
        artifacts: new Map(recorded.map(name => [name, { value: '1' }])),
      },
    });
    expect(problems.map(({ message }) => message)).toEqual(messages);
  },
);
