import { readOperations } from '../../api/readOperations';
import type { Store } from '../Store';

/** The API's replies about all that has happened, by request. */
export async function readHistory(store: Store, names: string[]) {
  const operations = readOperations({
    store,
    traceUrl: () => undefined,
  } as any);
  const replies: Record<string, unknown> = {};
  for (const name of names) {
    const app = await store.apps.find(name);
    const ask = async (operation: string, params = {}): Promise<any> => {
      const reply = await operations[operation].handle({
        app: app!,
        caller: 'test',
        params: { app: name, ...params },
        query: { limit: 100 },
        body: undefined,
      });
      replies[[operation, name, ...Object.values(params)].join(' ')] = reply;
      return reply;
    };
    await ask('listReleases');
    await ask('listEvents');
    for (const { id: rollout } of (await ask('listRollouts')).items) {
      await ask('getTrace', { rollout });
      for (const { id: check } of (await ask('getRollout', { rollout })).checks)
        await ask('getCheckLogs', { rollout, check });
    }
  }
  return JSON.parse(JSON.stringify(replies));
}
