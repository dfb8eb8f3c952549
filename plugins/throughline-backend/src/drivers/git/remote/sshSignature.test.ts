import { createMockDirectory } from '@backstage/backend-test-utils';
import { execFileSync } from 'node:child_process';
import fs, { readFileSync, writeFileSync } from 'node:fs';
import { settingsOf } from '../../../__testUtils__/pipelinesOf';
import { Objects } from './Objects';

const dir = createMockDirectory();
beforeEach(() => dir.clear());
const run = (command: string, ...args: string[]) =>
  execFileSync(command, args, {
    cwd: dir.path,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();
const newKey = (type = 'ed25519', passphrase = '') => {
  run('ssh-keygen', '-q', '-t', type, '-N', passphrase, '-f', 'key');
  return readFileSync(dir.resolve('key'), 'utf8');
};
const keyOf = (signingKey: string) =>
  settingsOf({ git: { signingKey } }).git.signingKey;

it('signs a commit so that Git verifies it', async () => {
  const key = keyOf(newKey().replaceAll('\n', '\\n'));
  const author = { name: 'Thröughline', email: 'bot@example.com' };
  writeFileSync(
    dir.resolve('signers'),
    `${author.email} ${readFileSync(dir.resolve('key.pub'))}`,
  );
  const settings = [
    'user.name=a',
    'user.email=a@example.com',
    'commit.gpgsign=false',
    'gpg.ssh.allowedSignersFile=signers',
  ];
  const git = (...args: string[]) =>
    run('git', ...settings.flatMap(setting => ['-c', setting]), ...args);
  git('init', '--quiet');
  git('commit', '--quiet', '--allow-empty', '--message=first');

  const objects = new Objects(dir.resolve('.git'), fs);
  const commit = (signingKey?: typeof key) =>
    objects.commit(
      git('rev-parse', 'HEAD'),
      new Map([['a.yaml', 'a']]),
      'Deploy\n\n- é\n',
      author,
      signingKey,
    );
  const signed = await commit(key);
  git('verify-commit', signed);
  git('fsck', '--strict');
  expect(git('log', '-1', '--format=%G? %GS %B', signed)).toBe(
    'G bot@example.com Deploy\n\n- é',
  );
  expect(git('log', '-1', '--format=%G?', await commit())).toBe('N');
});

it.each([
  ['has a passphrase', () => newKey('ed25519', 'secret words')],
  ['is not an Ed25519 key', () => newKey('ecdsa')],
  ['is cut short', () => newKey().slice(0, 200)],
  [
    "is not a private key in OpenSSH's format",
    () => 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5',
  ],
])('does not start with a key that %s', (fault, make) => {
  const text = make();
  expect(() => keyOf(text)).toThrow(fault);
  expect(() => keyOf(text)).not.toThrow(text.slice(-30, -10));
});
