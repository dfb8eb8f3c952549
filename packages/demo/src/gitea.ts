import { startGitea, type Gitea } from '@throughline/local-stack';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { REPO_ROOT } from './paths';

export const GITEA_ORG = 'acme';
/** For the onboarding template. No app of the demo may have its name. */
export const EXISTING_REPO = `${GITEA_ORG}/receipts`;

export interface DemoGitea extends Gitea {
  /** The folder of the templates' copies. */
  templates: string;
}

interface PortalConfig {
  catalog?: { locations?: object[] };
  throughline: { allowedSources: string[] };
}

/** Starts the Gitea that the example templates publish to, with one repo to onboard. */
export async function startDemoGitea(options: {
  dataDir: string;
  onProgress?: (message: string) => void;
  signal?: AbortSignal;
}): Promise<DemoGitea> {
  const dataDir = join(options.dataDir, 'gitea');
  mkdirSync(dataDir, { recursive: true });
  // The catalog's locations hold the port, so it must outlast even the loss of Gitea's own state.
  const portFile = join(dataDir, 'port');
  const port = existsSync(portFile)
    ? Number(readFileSync(portFile, 'utf8'))
    : undefined;
  const gitea = await startGitea({ ...options, dataDir, port });
  try {
    writeFileSync(portFile, new URL(gitea.url).port);
    await addExistingRepo(gitea);
    const templates = join(dataDir, 'templates');
    copyTemplates(templates, gitea.integration.host);
    return { ...gitea, templates };
  } catch (error) {
    await gitea.stop();
    throw error;
  }
}

/** The portal's settings, with what the templates need added. */
export function withTemplates<Config extends PortalConfig>(
  gitea: DemoGitea | undefined,
  config: Config,
): object {
  if (!gitea) return config;
  // Backstage replaces a list instead of merging it.
  const locations: object[] =
    config.catalog?.locations ??
    parse(readFileSync(join(REPO_ROOT, 'app-config.yaml'), 'utf8')).catalog
      .locations;
  return {
    ...config,
    // Backstage masks the username wherever it occurs in a log, and with a token Gitea ignores it.
    integrations: {
      gitea: [{ ...gitea.integration, username: 'gitea-token-user' }],
    },
    catalog: {
      ...config.catalog,
      locations: [
        ...locations,
        { type: 'file', target: join(gitea.templates, '*.yaml') },
      ],
    },
    throughline: {
      ...config.throughline,
      allowedSources: [...config.throughline.allowedSources, `${gitea.url}/*`],
    },
  };
}

async function addExistingRepo({ api }: Gitea): Promise<void> {
  await api.createRepo(EXISTING_REPO, { private: false });
  // Any commit after the first is ours or the user's, who may have removed the file.
  const commits = await api.request<unknown[]>(
    'GET',
    `/repos/${EXISTING_REPO}/commits?limit=2`,
  );
  if (commits.length > 1) return;
  const spec = readFileSync(
    join(REPO_ROOT, 'examples/existing-repo/fiaas.yml'),
    'utf8',
  );
  await api.commit(
    EXISTING_REPO,
    { 'fiaas.yml': spec },
    { message: 'Deploy with FIAAS' },
  );
}

/** A form offers only the hosts that its template lists, and this one's port is known only now. */
function copyTemplates(folder: string, host: string): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  const examples = join(REPO_ROOT, 'examples/templates');
  for (const name of readdirSync(examples)) {
    const template = parse(readFileSync(join(examples, name), 'utf8'));
    for (const { properties } of template.spec.parameters) {
      if (properties.repoUrl)
        properties.repoUrl['ui:options'] = {
          allowedHosts: [host],
          allowedOwners: [GITEA_ORG],
        };
      // publish:gitea looks for the new repo without signing in, and waits 20 s for a private one.
      if (properties.visibility) properties.visibility.default = 'public';
    }
    writeFileSync(join(folder, name), stringify(template));
  }
}
