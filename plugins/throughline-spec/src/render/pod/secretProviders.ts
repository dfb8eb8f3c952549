import { error, quote, warning, type Path } from '../../lint/finding';
import { didYouMean, fixForPlatformName, suggest } from '../../lint/suggest';
import {
  explainInvalidName,
  hashText,
  shorten,
  toName,
} from '../../values/names';
import { checkOpen, choicesIn } from '../allowed';
import type { Rendering } from '../manifest';

const FIAAS_CONTAINER = 'fiaas-secrets-init-container';

/** An init container that fetches a workload's secrets. */
export interface SecretProvider {
  container: string;
  image: string;
  /** The operator's settings for it. */
  configMap: string;
  mountToken: boolean;
  parameters: Record<string, string>;
  /** For the pod. */
  annotations: Record<string, string>;
}

interface Request extends Partial<
  Pick<SecretProvider, 'parameters' | 'annotations'>
> {
  type: string;
  path: Path;
}

/** The workload's providers. With none, it has a native Secret. */
export function chooseSecretProviders(rendering: Rendering): SecretProvider[] {
  const { platform, settings, fiaas, report } = rendering;
  const registered = new Map(
    Object.entries(platform.secrets?.providers ?? {}).filter(
      ([, { image }]) => image,
    ),
  );
  const types = [...registered.keys()];

  const providers = requests(rendering, types).flatMap(
    ({ type, path, parameters = {}, annotations = {} }, index) => {
      const {
        image,
        configMap,
        mountToken = false,
      } = registered.get(type) ?? {};
      if (!image) {
        const message = `the operator has no secret provider ${quote(type)}${didYouMean(suggest(type, types))}`;
        report({
          ...error(
            path,
            message,
            fixForPlatformName(types, 'secrets.providers'),
          ),
          atKey: true,
        });
        return [];
      }
      for (const choice of choicesIn([...path, 'annotations'], annotations))
        checkOpen(rendering, 'annotations', 'podAnnotations', choice);
      const ownName = shorten(
        `secrets-${explainInvalidName(type) ? toName(`${hashText(type)}-${type}`) : type}`,
        56,
      );
      return [
        {
          container: fiaas && index === 0 ? FIAAS_CONTAINER : ownName,
          image,
          // The ConfigMap is the operator's, so it stays when an app leaves the compatibility mode.
          configMap:
            configMap ??
            (platform.compatibility === 'fiaas' ? FIAAS_CONTAINER : ownName),
          mountToken,
          parameters,
          annotations,
        },
      ];
    },
  );

  if (providers.length > 0 && settings.secrets_in_environment) {
    const message =
      'secrets_in_environment is ignored, because an init container fetches the secrets';
    report(
      warning(
        ['secrets_in_environment'],
        message,
        'Remove it, and read the secrets from their files.',
      ),
    );
  }
  return providers;
}

function requests(
  { settings, fiaas, report }: Rendering,
  registered: string[],
): Request[] {
  const { secrets = {}, strongbox } = settings.extensions ?? {};
  const named = Object.entries(secrets).map(([type, request]) => ({
    type,
    path: ['extensions', 'secrets', type],
    ...request,
  }));
  const otherwise =
    named.length > 0 || !registered.includes('default')
      ? named
      : [{ type: 'default', path: [] }];
  if (!strongbox) return otherwise;

  const path = ['extensions', 'strongbox'];
  const ignore = (cause: string, fix: string): Request[] => {
    report(
      warning(path, `extensions.strongbox is ignored, because ${cause}`, fix),
    );
    return otherwise;
  };
  const {
    iam_role: role,
    aws_region: region = 'eu-west-1',
    groups = [],
  } = strongbox;
  if (named.length > 0)
    return ignore(
      'extensions.secrets comes first',
      'Keep only one of the two.',
    );
  if (!role || groups.length === 0)
    return ignore('it lacks iam_role or groups', 'Give both, or remove it.');
  if (fiaas && !registered.includes('strongbox'))
    return ignore(
      'the operator has no such provider',
      'Remove it, or ask the operator to add it to platform.secrets.providers.',
    );
  return [
    {
      type: 'strongbox',
      path,
      parameters: { AWS_REGION: region, SECRET_GROUPS: groups.join(',') },
      annotations: { 'iam.amazonaws.com/role': role },
    },
  ];
}
