import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  allEnded,
  isRunning,
  logged,
  startOwner,
  temporaryFolders,
} from '../__testUtils__/host';
import { ProcessOptions, startProcess } from './startProcess';

const newFolder = temporaryFolders();

function script(source: string): ProcessOptions {
  return {
    name: 'script',
    command: 'sh',
    args: ['-c', source],
    logFile: join(newFolder(), 'logs', 'script.log'),
  };
}

describe('startProcess', () => {
  it("gives the program's own pid, its exit code and both of its outputs", async () => {
    const options = script('echo $$; echo oops >&2; exit 3');
    const child = await startProcess(options);
    expect(await child.exited).toEqual({ code: 3, signal: null });
    expect(readFileSync(options.logFile, 'utf8')).toBe(`${child.pid}\noops\n`);
  });

  it('stops a program with SIGTERM', async () => {
    const child = await startProcess(script('exec sleep 300'));
    await child.stop();
    expect(await child.exited).toEqual({ code: null, signal: 'SIGTERM' });
  });

  it('kills a program that ignores SIGTERM', async () => {
    const options = {
      ...script('trap "" TERM; echo ready; sleep 300'),
      graceMs: 100,
    };
    const child = await startProcess(options);
    await logged(options.logFile, /ready/);
    await child.stop();
    expect(await child.exited).toEqual({ code: null, signal: 'SIGKILL' });
  });

  it('ends the descendants of a program that is killed', async () => {
    const options = script('sleep 300 & echo $!; wait');
    const child = await startProcess(options);
    const descendant = Number((await logged(options.logFile, /\b\d+/))[0]);
    expect(isRunning(descendant)).toBe(true);
    process.kill(child.pid, 'SIGKILL');
    await allEnded([descendant]);
  });

  it('leaves Ctrl-C to the owner, and reaps the program and its descendants when the owner is killed', async () => {
    const options = script('sleep 300 & echo $$ $!; wait');
    const ownerLog = join(newFolder(), 'owner.log');
    const owner = await startOwner(
      `process.on('SIGINT', () => console.log('interrupted')); localStack.startProcess(${JSON.stringify(options)});`,
      ownerLog,
    );
    const pids = (await logged(options.logFile, /\b(\d+) (\d+)/))
      .slice(1)
      .map(Number);

    // A terminal signals the whole foreground group.
    process.kill(-owner.pid, 'SIGINT');
    await logged(ownerLog, /interrupted/);
    expect(pids.map(isRunning)).toEqual([true, true]);

    process.kill(owner.pid, 'SIGKILL');
    await allEnded(pids);
  });

  it('names a program that does not exist', async () => {
    await expect(
      startProcess({ ...script(''), command: 'no-such-program' }),
    ).rejects.toThrow(/Cannot start script \(ENOENT\).*no-such-program/);
  });

  it('does not quote a variable that it cannot pass on', async () => {
    await expect(
      startProcess({ ...script(''), env: { PASSWORD: 'hunter2\0' } }),
    ).rejects.toThrow(/^(?!.*hunter2)Cannot/s);
  });
});
