import { REGISTRY } from '../addresses';
import { busyboxLayer, programLayer } from './layers';
import { parseReference, push } from './registry';

/** How an image of the test app differs from a healthy one. */
export interface AppBehaviour {
  /** The share of requests that get a 500, from 0 to 1. Probes and metrics still answer. */
  failShare?: number;
  /** It prints this and exits with code 1. */
  crash?: string;
  /** How long it runs before that. It crashes at once by default. */
  crashAfterMs?: number;
  /** Its readiness probe gets a 503. */
  unready?: boolean;
  /** 8080 by default. The variable `PORT` overrides it. */
  port?: number;
  /** The image's user, `10001` by default. */
  user?: string;
  /** The image's labels, such as `org.opencontainers.image.revision`. */
  labels?: Record<string, string>;
}

// The name that docker.io has for it.
const BUSYBOX_IMAGE = `${REGISTRY}/library/busybox:1.37`;
export const SANDBOX_IMAGE = `${REGISTRY}/base/sandbox:1`;
export const APP_BASE_IMAGE = `${REGISTRY}/base/app:1`;

const APP = { User: '10001', Entrypoint: ['node', '/app.cjs'] };

export async function pushBaseImages(busybox: string): Promise<void> {
  const from = await push(BUSYBOX_IMAGE, {
    layers: [busyboxLayer(busybox)],
    config: { Cmd: ['sh'] },
  });
  await push(SANDBOX_IMAGE, {
    from,
    config: { User: '65535', Entrypoint: ['sleep', 'inf'] },
  });
  await push(APP_BASE_IMAGE, {
    from,
    layers: [
      programLayer(process.execPath, {
        '/app.cjs': require.resolve('./app.cjs'),
      }),
    ],
    config: APP,
  });
}

/** Pushes the test app as `NAME:TAG`, with the tag as its version. Gives the reference to pull. */
export async function pushAppImage(
  reference: string,
  { labels, ...behaviour }: AppBehaviour = {},
): Promise<string> {
  const version = parseReference(reference).tag;
  return push(reference, {
    from: APP_BASE_IMAGE,
    config: {
      ...APP,
      User: behaviour.user ?? APP.User,
      Env: [`TEST_APP=${JSON.stringify({ ...behaviour, version })}`],
      Labels: labels,
    },
  });
}

/** Pushes an image that has one of this machine's programs on its `PATH`, and runs as root, as most interpreters' images do. */
export function pushProgramImage(
  reference: string,
  program: string,
): Promise<string> {
  return push(reference, {
    from: BUSYBOX_IMAGE,
    layers: [programLayer(program)],
    config: {},
  });
}
