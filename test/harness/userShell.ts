import { REPO_ROOT } from '@throughline/demo';
import { delimiter, dirname } from 'node:path';

/** This process's environment without what Jest and `npm test` added, so that nothing of the checkout is on PATH. */
export function userEnv(): Record<string, string> {
  const kept = Object.entries(process.env as Record<string, string>).filter(
    ([name]) =>
      !/^(npm_(?!config_registry)|JEST_|THROUGHLINE_|BACKSTAGE_|(INIT_CWD|NODE|NODE_ENV|NODE_OPTIONS|CI)$)/.test(
        name,
      ),
  );
  return {
    ...Object.fromEntries(kept),
    PATH: process.env
      .PATH!.split(delimiter)
      .filter(
        folder =>
          !folder.startsWith(REPO_ROOT) && folder !== dirname(process.execPath),
      )
      .join(delimiter),
  };
}
