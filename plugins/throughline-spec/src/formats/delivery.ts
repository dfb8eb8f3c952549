import { z } from 'zod';
import { withFiaasReading } from '../lint/fiaasTolerance';
import { withKeyRules, type Refusal } from '../lint/keyRules';
import { withSecrecy } from '../lint/secrecy';
import { explainInvalidVersion } from '../values/artifact';
import { explainInvalidHelmKey } from '../values/helmKey';
import { explainInvalidImage } from '../values/image';
import { explainInvalidName, isDnsName } from '../values/names';
import { explainInvalidOrigin, mayHoldCredentials } from '../values/origin';
import { API_VERSION, documentMetadata, workloadContext } from './context';
import { checkedText, image, mapOf, NAME_FIX, oneOf, rule } from './fields';
import { followChart, followImage } from './follow';

const OBJECT_KINDS = [
  'Deployment',
  'StatefulSet',
  'DaemonSet',
  'CronJob',
  'Rollout',
  'Job',
];

/** A key that was dropped with a warning would send the version somewhere else. */
function closed<S extends z.ZodRawShape>(shape: S) {
  return withKeyRules(z.strictObject(shape).partial(), {
    closed: 'it does not say where a version goes',
  });
}

export const origin = withSecrecy(
  withFiaasReading(
    checkedText(
      explainInvalidOrigin,
      'Write it like https://github.com/acme/shop-api.',
    ),
    // FIAAS ignored the key, so there it may be another tool's.
    () => ({}),
  ),
  mayHoldCredentials,
);

const helmKey = checkedText(
  explainInvalidHelmKey,
  'Write it as for helm --set, such as api.image.tag. For a dot within a name, write \\. and no double quotes around the key.',
);

const selectorText = withSecrecy(
  checkedText(value => {
    if (mayHoldCredentials(value)) return 'it must hold no credentials';
    return /^\P{C}{1,1024}$/u.test(value)
      ? undefined
      : 'it must be one line of 1 to 1024 characters';
  }, "Write it as the Application's source has it."),
  mayHoldCredentials,
);

const source = withKeyRules(
  z
    .strictObject({
      name: selectorText,
      repoURL: selectorText,
      chart: selectorText,
      path: selectorText,
      ref: selectorText,
    })
    .partial()
    .describe(
      "Picks one of an Argo CD Application's sources. All that it gives must match.",
    ),
  { closed: 'a source cannot be picked by it' },
);

const kustomize = closed({
  image: checkedText(
    value =>
      explainInvalidImage(value) ??
      (/@|:[^/:]*$/.test(value) ? 'it must have no tag or digest' : undefined),
    "Write the image's name as the manifests have it, such as shop/api.",
  ).describe("The image's name in the manifests."),
});

const helm = closed({
  image: helmKey.describe('Gets the whole image.'),
  registry: helmKey.describe('Gets the host, which repository then lacks.'),
  repository: helmKey.describe('Gets the name, without tag or digest.'),
  tag: helmKey.describe('Gets the tag, and a digest that has no key.'),
  digest: helmKey.describe('Gets the digest, or the empty text.'),
  tagWithDigest: helmKey.describe(
    'Gets the tag, and the digest after it. For a chart that has no key for a digest, and puts its tag in no label.',
  ),
}).check(
  rule(
    keys =>
      (keys.image ?? keys.tag ?? keys.digest ?? keys.tagWithDigest)
        ? undefined
        : "no key gets the image's version",
    'Add image, tag or digest, such as tag: api.image.tag.',
  ),
);

export const imagePlacement = closed({ source, kustomize, helm }).check(
  rule(
    set =>
      set.kustomize && set.helm ? 'it has both kustomize and helm' : undefined,
    'Keep the one that the manifests are made with.',
  ),
);

export const ORIGIN_NOTE = 'The URL of the repo that it is built from.';
export const SET_NOTE =
  'Where its image goes in manifests that others keep. Default: the Kustomize image of the same name.';

const object = checkedText(value => {
  const [kind, name, ...rest] = value.split('/');
  if (name === undefined || rest.length > 0)
    return 'it must be a kind and a name, with "/" between them';
  if (!OBJECT_KINDS.includes(kind))
    return `its kind must be one of ${OBJECT_KINDS.join(', ')}`;
  return isDnsName(name)
    ? undefined
    : 'no Kubernetes object can have that name';
}, 'Write it like Deployment/shop-api.');

export function belowSpec(...keys: string[]): Record<string, Refusal> {
  const cause = 'it has no effect at the top level';
  return Object.fromEntries(
    keys.map(key => [key, { cause, fix: 'Indent it under spec.' }]),
  );
}

const workloadSpec = withKeyRules(
  z
    .strictObject({
      image: image.describe('Leave it out if CI supplies it.'),
      follow: followImage,
      containers: mapOf(
        z.string().check(rule(explainInvalidName, NAME_FIX)),
        z.strictObject({ follow: followImage }),
      ).describe("What single containers of a Manifests' workload follow."),
      origin: origin.describe(ORIGIN_NOTE),
      set: imagePlacement.describe(SET_NOTE),
      object: object.describe(
        'The object that runs it, where its image does not tell.',
      ),
      context: workloadContext.describe(
        "This workload's own checks and metadata.",
      ),
    })
    .partial(),
  { closed: 'a Workload is only named, and its manifests say the rest' },
);

export const workloadDocument = withKeyRules(
  z.strictObject({
    apiVersion: oneOf(API_VERSION),
    kind: oneOf('Workload'),
    metadata: documentMetadata.describe("It holds the workload's name."),
    spec: workloadSpec.optional(),
  }),
  { refused: belowSpec(...Object.keys(workloadSpec.shape)) },
);

const artifactSpec = withKeyRules(
  z
    .strictObject({
      version: checkedText(
        explainInvalidVersion,
        'Write a version such as 1.4.0.',
      ).describe('Leave it out if CI supplies it.'),
      follow: followChart,
      set: closed({
        source,
        helm: helmKey.describe('The key of the values that gets the version.'),
      }).describe(
        "Where its version goes. Default: the source's target revision.",
      ),
    })
    .partial(),
  {
    closed:
      'an Artifact has only a version, where that comes from, and a place for it',
  },
);

export const artifactDocument = withKeyRules(
  z.strictObject({
    apiVersion: oneOf(API_VERSION),
    kind: oneOf('Artifact'),
    metadata: documentMetadata.describe("It holds the artifact's name."),
    spec: artifactSpec.optional(),
  }),
  { refused: belowSpec(...Object.keys(artifactSpec.shape)) },
);
