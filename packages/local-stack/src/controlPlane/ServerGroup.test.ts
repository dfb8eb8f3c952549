import { isRunning, temporaryFolders } from '../__testUtils__/host';
import { ServerGroup } from './ServerGroup';

const newFolder = temporaryFolders();

it('keeps a server down while what it needs restarts, and reports no death', async () => {
  const group = new ServerGroup(newFolder());
  const deaths: string[] = [];
  group.onDeath(message => deaths.push(message));
  try {
    for (const name of ['api', 'controller'])
      await group.startTier({ name, command: '/bin/sleep', args: ['300'] });
    const pids = () => [group.pidOf('api'), group.pidOf('controller')];
    const before = pids();

    await group.restart('controller', async () => {
      await group.restart('api');
      expect(group.pidOf('controller')).toBeUndefined();
      expect(before.map(pid => isRunning(pid!))).toEqual([false, false]);
    });

    expect(pids().map(pid => isRunning(pid!))).toEqual([true, true]);
    expect(deaths).toEqual([]);
  } finally {
    await group.stop();
  }
});
