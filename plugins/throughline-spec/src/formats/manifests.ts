import { z } from 'zod';
import { SOURCE_LIMITS } from '../limits';
import { operatorOnly, withKeyRules, type Refusal } from '../lint/keyRules';
import { explainInvalidName } from '../values/names';
import { explainInvalidManifestsPath } from '../values/paths';
import { address, chartRepo, explainInvalidOciChart } from './addresses';
import { API_VERSION, documentMetadata } from './context';
import { belowSpec } from './delivery';
import { checkedText, list, mapOf, NAME_FIX, oneOf, rule } from './fields';
import { followOwnChart } from './follow';

export const SOURCE_KEYS = ['files', 'kustomize', 'helm'] as const;

const path = address(
  explainInvalidManifestsPath,
  "Write a path in the repo that starts at this file's folder, such as ../deploy. Put it in quotes if it has {{ stage }}.",
);

const chart = address(
  value =>
    value.startsWith('oci://')
      ? explainInvalidOciChart(value)
      : explainInvalidManifestsPath(value),
  "Write a path such as ../charts/shop, an address such as oci://ghcr.io/acme/charts/shop, or the chart's name beside repo.",
);

const version = checkedText(
  value =>
    /^v?\d+\.\d+\.\d+([-+][-\w.+]{1,100})?$/.test(value)
      ? undefined
      : 'it must be one exact version, so that a commit always gives the same release',
  'Write all three numbers, such as 1.4.0.',
);

export const LONGEST_RELEASE_NAME = 53;

const releaseName = checkedText(
  value =>
    value.length > LONGEST_RELEASE_NAME
      ? `Helm allows ${LONGEST_RELEASE_NAME} characters`
      : value.split('.').map(explainInvalidName).find(Boolean),
  'Write the name that helm list shows.',
);

const inValues: Refusal = {
  cause: 'a chart takes its settings from values and valueFiles',
  fix: 'Write them as a map under values.',
};

const helm = withKeyRules(
  z
    .strictObject({
      chart: chart.describe(
        'A path in the repo, an oci:// address, or a name in repo.',
      ),
      repo: chartRepo.describe('The URL of a Helm repository.'),
      version: version.describe('The exact version of a remote chart.'),
      follow: followOwnChart,
      releaseName: releaseName.describe(
        'For a release that is installed under another name in each stage. Default: metadata.name.',
      ),
      valueFiles: list(path).describe(
        "Files of values. The later wins, and a stage's come last.",
      ),
      values: withKeyRules(z.looseObject({}), {
        open: true,
        refused: {
          ['__proto__']: {
            cause: 'the name is reserved',
            fix: 'Choose another key.',
          },
        },
      }).describe(
        "Values that win over all files. A stage's merge into them by key.",
      ),
    })
    .partial(),
  {
    refused: {
      namespace: operatorOnly('a namespace'),
      repoURL: {
        cause: 'that is its name in Argo CD',
        fix: 'Rename it to repo.',
      },
      parameters: inValues,
      set: inValues,
      valuesObject: inValues,
      valuesFrom: inValues,
    },
  },
);

const source = {
  files: list(path).describe(
    'Files of plain manifests, and folders of them. In a stage, [] deploys nothing.',
  ),
  kustomize: path.describe('A folder with a kustomization.yaml.'),
  helm: helm.describe('A chart, and its values.'),
};

const belowHelm: Refusal = {
  cause: 'only a chart has this',
  fix: 'Indent it under helm.',
};

const refused = {
  namespace: operatorOnly('a namespace'),
  ...Object.fromEntries(Object.keys(helm.shape).map(key => [key, belowHelm])),
};

const manifestsSpec = withKeyRules(
  z
    .strictObject({
      ...source,
      stages: mapOf(
        z.string().check(rule(explainInvalidName, NAME_FIX)),
        withKeyRules(z.strictObject(source).partial(), { refused }),
        SOURCE_LIMITS.stages,
      ).describe(
        "By stage. Its helm adds to the document's, and any other source replaces that.",
      ),
    })
    .partial(),
  { refused },
);

export const manifestsDocument = withKeyRules(
  z.strictObject({
    apiVersion: oneOf(API_VERSION),
    kind: oneOf('Manifests'),
    metadata: documentMetadata.describe(
      "It holds a name, which is also a chart's release name.",
    ),
    spec: manifestsSpec.describe('It has one of files, kustomize and helm.'),
  }),
  { refused: belowSpec(...Object.keys(manifestsSpec.shape)) },
);
