import { program } from 'commander';
import { format, getFileInfo, resolveConfig } from 'prettier';
import { HOW_TO_EXPLAIN } from './contract/changesets';
import { generatedFiles } from './generatedFiles';
import { inRepo } from './paths';
import { syncFiles } from './syncFiles';

async function formatted(path: string, text: string): Promise<string> {
  const filepath = inRepo(path);
  const ignorePath = inRepo('.prettierignore');
  if ((await getFileInfo(filepath, { ignorePath })).ignored) return text;
  return format(text, { ...(await resolveConfig(filepath)), filepath });
}

async function generate({ check = false }: { check?: boolean }): Promise<void> {
  const { files, contract } = await generatedFiles();
  for (const [path, text] of Object.entries(files))
    files[path] = await formatted(path, text);
  const { stale, unexplained } = syncFiles(
    inRepo(),
    { files, contract },
    { write: !check },
  );

  for (const path of stale)
    console.log(
      check ? `${path} is stale. Run: npm run generate` : `Wrote ${path}`,
    );
  if (unexplained.length > 0)
    console.error(
      [
        'These changes would break what others depend on, and no changeset says so:',
        ...unexplained.map(({ change, note }) => `  ${change}\n    ${note}`),
        HOW_TO_EXPLAIN,
      ].join('\n'),
    );
  if (unexplained.length > 0 || (check && stale.length > 0))
    process.exitCode = 1;
}

program
  .name('npm run generate --')
  .description(
    'Rewrites the files that are made from others, and refuses a breaking change that no changeset explains.',
  )
  .option('--check', 'write nothing, and fail if a file is stale')
  .action(generate)
  .parseAsync();
