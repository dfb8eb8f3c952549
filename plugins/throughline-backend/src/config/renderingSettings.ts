import {
  LIMITS,
  type RemotePlace,
} from '@throughline/backstage-plugin-manifests';
import { z } from 'zod';
import { explained, flag, httpUrl, secret } from './fields';

const MIB = 2 ** 20;

const countOr = (fallback: number) =>
  z.coerce.number().int().min(1).default(fallback);

/** How a place is reached. A registry of images has the same keys. */
export const remoteFields = {
  url: z
    .string()
    .regex(
      /^(?:https?|oci):\/\/[^/@]+(?:\/|$)/,
      'must start with https://, http:// or oci://, and hold no user or password',
    )
    .describe(
      'A Helm repository, a registry or a Git repo, such as `oci://ghcr.io/acme`. It allows all that is below it, and `*` stands for one part of a name.',
    ),
  username: z
    .string()
    .min(1)
    .optional()
    .describe(
      "For a Helm repository or a registry. Git repos are read with Backstage's `integrations`.",
    ),
  password: secret(z.string().min(1))
    .optional()
    .describe('The password or access token that goes with `username`.'),
  token: secret(z.string().min(1))
    .optional()
    .describe('A bearer token, in place of `username` and `password`.'),
  tokenService: httpUrl
    .optional()
    .describe(
      "A registry's service for tokens, if that is on another host, such as `https://auth.docker.io/token`. It gets the credentials too.",
    ),
  downloadsFrom: z
    .array(
      z.string().regex(/^https?:\/\//, 'must start with https:// or http://'),
    )
    .default([])
    .describe(
      'Further places that its index and its redirects may lead to. They get no credentials.',
    ),
  plainHttp: flag
    .default(false)
    .describe('Asks a registry over HTTP, without TLS.'),
};

export function explainCredentials({
  url,
  username,
  password,
  token,
}: RemotePlace): string | undefined {
  if ((username === undefined) !== (password === undefined))
    return 'give both username and password, or neither';
  if (username && token) return 'give a username or a token, not both';
  return (username ?? token) && url.split('/')[2]?.includes('*')
    ? 'credentials go to one host, so write its name without *'
    : undefined;
}

const remote = explained(z.strictObject(remoteFields), explainCredentials);

export const renderingSettings = {
  programs: z
    .strictObject({
      helm: z
        .string()
        .min(1)
        .optional()
        .describe('The path of `helm`. By default it is looked for on `PATH`.'),
      kustomize: z
        .string()
        .min(1)
        .optional()
        .describe(
          'The path of `kustomize`. By default it is looked for on `PATH`.',
        ),
    })
    .default({})
    .describe('The programs that render charts and overlays.'),
  remotes: z
    .array(remote)
    .default([])
    .describe(
      "The places outside an app's repo that charts, Kustomize bases and files may come from. Nothing is allowed by default.",
    ),
  limits: z
    .strictObject({
      files: countOr(LIMITS.files).describe(
        'How many files one Manifests may be rendered from.',
      ),
      inputMiB: countOr(LIMITS.inputBytes / MIB).describe(
        'How large those files may be together.',
      ),
      seconds: countOr(LIMITS.seconds).describe(
        'How long one rendering may take.',
      ),
      memoryMiB: countOr(LIMITS.memoryBytes / MIB).describe(
        'How much memory one rendering may use.',
      ),
      renderings: countOr(2).describe(
        'How many renderings start at once for new releases, and how many for rollouts. As many again may go on after their first two seconds.',
      ),
    })
    .transform(({ inputMiB, memoryMiB, ...limits }) => ({
      ...limits,
      inputBytes: inputMiB * MIB,
      memoryBytes: memoryMiB * MIB,
    }))
    .prefault({})
    .describe('Keeps one chart or overlay from using up the backend.'),
};
