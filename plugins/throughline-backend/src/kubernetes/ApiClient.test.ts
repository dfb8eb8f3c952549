import { once } from 'node:events';
import { createServer } from 'node:http';
import { isRefusal } from '../model/errors/KubernetesError';
import { ApiClient } from './ApiClient';

// A stand-in: the real server's moment of refusing everyone is too short to aim at.
it('takes a 403 for a refusal, except just after the server was away', async () => {
  const server = createServer((request, response) =>
    request.url === '/away'
      ? response.destroy()
      : response.writeHead(403).end('{}'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = new ApiClient(async () => ({
    server: `http://127.0.0.1:${(server.address() as any).port}`,
    headers: {},
    tls: {},
  }));
  const refuses = (path: string) => client.text({ path }).catch(isRefusal);

  const answers = [
    await refuses('/a'),
    await refuses('/away'),
    await refuses('/a'),
  ];
  const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 11_000);
  answers.push(await refuses('/a'));
  clock.mockRestore();
  await client.close();
  server.close();
  expect(answers).toEqual([true, false, false, true]);
});
