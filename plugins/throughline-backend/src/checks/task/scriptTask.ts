import type { V1Container, V1EnvVar } from '@kubernetes/client-node';
import {
  escapeExpansion,
  type TaskDefinition,
  type TaskScript,
} from '@throughline/backstage-plugin-spec';
import { isPinOf } from '../../model/releases/pins';

export type RuntimeImages = Partial<Record<TaskScript['runtime'], string>>;

const IMAGES = {
  deno: 'docker.io/denoland/deno:alpine-2.0.6',
  python: 'docker.io/library/python:3.13-alpine',
};
// Keptn's scripts may import what its images hold.
const KEPTN_IMAGES = {
  deno: 'ghcr.io/keptn/deno-runtime:v3.0.1',
  python: 'ghcr.io/keptn/python-runtime:v1.0.8',
};

export function isDefaultImage(image: string | undefined): boolean {
  return [IMAGES, KEPTN_IMAGES].some(images =>
    Object.values(images).some(own => isPinOf(image ?? '', own)),
  );
}

// The code comes in a variable, so that a task needs no object but its Job.
const save = (file: string) =>
  `SCRIPT="$(mktemp -d)/${file}"; export SCRIPT; printf %s "$THROUGHLINE_SCRIPT" >"$SCRIPT"; unset THROUGHLINE_SCRIPT`;
// Only root and one user may write to the cache that Deno's images name. Without one, Deno keeps it under HOME.
const CACHE = `mkdir -p "$DENO_DIR" 2>/dev/null && [ -w "$DENO_DIR" ] || unset DENO_DIR`;
const DENO = `${CACHE}; exec deno run --no-prompt --allow-net --allow-read --allow-write --allow-env "$SCRIPT"`;
const FETCH = `file="$(mktemp -d)/function.py"; python3 -c 'import sys, urllib.request as r; r.urlretrieve(*sys.argv[1:])' "$SCRIPT" "$file"`;

const LAUNCHERS = {
  deno: { code: `${save('function.ts')}; ${DENO}`, url: DENO },
  python: {
    code: `${save('function.py')}; exec python3 -u "$SCRIPT" $CMD_ARGS`,
    url: `${FETCH}; exec python3 -u "$file" $CMD_ARGS`,
  },
};

/** A container that runs a script with Keptn's variables. Any image with `sh` and the runtime will do. */
export function scriptContainer(
  { runtime, source, parameters = {}, secret, arguments: args }: TaskScript,
  origin: TaskDefinition['origin'],
  images: RuntimeImages,
): Omit<V1Container, 'name'> {
  const text = (name: string, value: string): V1EnvVar => ({
    name,
    value: escapeExpansion(value),
  });
  const env: V1EnvVar[] = [];
  if ('url' in source) env.push(text('SCRIPT', source.url));
  else if ('code' in source) env.push(text('THROUGHLINE_SCRIPT', source.code));
  else
    env.push({
      name: 'THROUGHLINE_SCRIPT',
      valueFrom: { configMapKeyRef: { name: source.configMap, key: 'code' } },
    });
  if (Object.keys(parameters).length > 0)
    env.push(text('DATA', JSON.stringify(parameters)));
  if (secret)
    env.push({
      name: 'SECURE_DATA',
      valueFrom: { secretKeyRef: { name: secret, key: 'SECURE_DATA' } },
    });
  if (args) env.push(text('CMD_ARGS', args));

  const launcher = LAUNCHERS[runtime]['url' in source ? 'url' : 'code'];
  return {
    image:
      images[runtime] ?? (origin === 'keptn' ? KEPTN_IMAGES : IMAGES)[runtime],
    // -f: arguments are split into words, and no more.
    command: ['sh', '-c', escapeExpansion(`set -ef; ${launcher}`)],
    env,
  };
}
