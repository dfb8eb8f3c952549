import {
  findExecutable,
  RegistryWriter,
  startRegistry,
  type Registry,
} from '@throughline/local-stack';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const LOGIN = { username: 'ci', password: 'open sesame' };
const HTPASSWD =
  'ci:$2b$04$aVrJ9lFblaX2Tc/roUtj3O4hIAwbPl.jCRTFmG9baZZdV/TIZcziG\n';

/** The registry is Debian's build. */
export const onDebian = findExecutable('dpkg-deb', process.env.PATH)
  ? describe
  : describe.skip;

export const labelsOf = (source: string, revision: string) => ({
  'org.opencontainers.image.source': source,
  'org.opencontainers.image.revision': revision,
});

/** The real Distribution registry, for the tests of one `describe`. Each test has a path of its own in it. */
export class TestRegistry {
  writer!: RegistryWriter;
  path = '';
  #registry!: Registry;
  #count = 0;

  constructor(private readonly withLogin = false) {
    let dir: string;
    beforeAll(async () => {
      dir = mkdtempSync(join(tmpdir(), 'throughline-registry-'));
      this.#registry = await startRegistry({
        dir,
        htpasswd: withLogin ? HTPASSWD : undefined,
      });
      this.writer = new RegistryWriter(this.host, LOGIN);
    }, 180_000);
    beforeEach(() => {
      this.path = `team${++this.#count}`;
    });
    afterAll(async () => {
      await this.#registry?.stop();
      rmSync(dir, { recursive: true });
    });
  }

  get host() {
    return this.#registry.host;
  }

  /** The keys of `throughline` that list it. */
  settings(more: object = {}) {
    const login = this.withLogin && { ...LOGIN, apps: ['*'] };
    const url = `oci://${this.host}`;
    return {
      allowedSources: ['https://git.example.com/acme/*'],
      registries: {
        requestsPerSecond: 1000,
        remotes: [{ url, plainHttp: true, ...login, ...more }],
      },
    };
  }

  image(reference: string) {
    return `${this.host}/${this.path}/${reference}`;
  }

  /** Pushes `NAME:TAG`, and gives it as a release would pin it. Images differ unless they have the same `build`. */
  async push(
    reference: string,
    Labels: Record<string, string> = {},
    build = String(++this.#count),
  ) {
    const [name, tag] = reference.split(':');
    const { digest } = await this.writer.pushImage(
      `${this.path}/${name}`,
      tag,
      {
        config: { Labels, Env: [`BUILD=${build}`] },
      },
    );
    return `${this.image(reference)}@${digest}`;
  }
}
