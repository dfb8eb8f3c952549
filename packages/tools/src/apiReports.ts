import {
  CompilerState,
  Extractor,
  ExtractorConfig,
  ExtractorLogLevel,
} from '@microsoft/api-extractor';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { EntryPoint } from './inputs/entryPoints';
import { inRepo } from './paths';

/** Each entry point's API report, by the path that it belongs at. */
export function apiReports(entries: EntryPoint[]): Record<string, string> {
  const scratch = mkdtempSync(join(tmpdir(), 'throughline-reports-'));
  try {
    const compilerState = CompilerState.create(configOf(entries[0], scratch), {
      additionalEntryPoints: entries.map(({ declarations }) => declarations),
    });
    return Object.fromEntries(
      entries.map(entry => {
        const config = configOf(entry, scratch);
        const { errorCount } = Extractor.invoke(config, {
          compilerState,
          localBuild: true,
          messageCallback(message) {
            message.handled = message.logLevel !== ExtractorLogLevel.Error;
          },
        });
        if (errorCount > 0)
          throw new Error(`No API report could be made of ${entry.specifier}.`);
        return [
          `${entry.dir}/report${entry.subpath && `-${entry.subpath}`}.api.md`,
          readFileSync(join(scratch, 'report.api.md'), 'utf8'),
        ];
      }),
    );
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function configOf({ dir, declarations }: EntryPoint, scratch: string) {
  const silent = { default: { logLevel: ExtractorLogLevel.None } };
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: inRepo(dir, 'package.json'),
    configObject: {
      projectFolder: inRepo(),
      mainEntryPointFilePath: declarations,
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          extends: './tsconfig.json',
          include: [],
          files: [declarations],
        },
        skipLibCheck: true,
      },
      apiReport: {
        enabled: true,
        includeForgottenExports: true,
        reportFileName: 'report',
        reportFolder: scratch,
        reportTempFolder: join(scratch, 'draft'),
      },
      // All that an entry point exports is public, so there are no release tags to check.
      messages: {
        compilerMessageReporting: silent,
        extractorMessageReporting: silent,
        tsdocMessageReporting: silent,
      },
    },
  });
}
