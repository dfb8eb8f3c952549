import { mockServices } from '@backstage/backend-test-utils';
import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import { DefaultEventsService } from '@backstage/plugin-events-node';
import { PushWatcher } from '../intake/sources/PushWatcher';
import { RepoEvents, WEBHOOK_PAUSE_MS as PAUSE_MS } from './RepoEvents';

// These payloads are stand-ins, with some of the fields that GitHub and GitLab document.
const GITHUB = 'https://github.com/Acme/shop';
const GITLAB = 'https://gitlab.com/acme/web/shop';
const repository = {
  full_name: 'Acme/shop',
  html_url: GITHUB,
  default_branch: 'main',
};
const project = { id: 15, web_url: GITLAB, default_branch: 'main' };
const githubPush = (ref = 'refs/heads/main') => ({
  ref,
  after: 'a'.repeat(40),
  commits: [],
  repository,
});
const gitlabPush = (ref: string) => ({
  object_kind: 'push',
  event_name: 'push',
  ref,
  project,
  repository: { name: 'shop', homepage: GITLAB },
});
const pullRequest = {
  action: 'closed',
  pull_request: { number: 1, merged: true },
  repository,
};
const mergeRequest = {
  object_kind: 'merge_request',
  object_attributes: { iid: 1, action: 'merge' },
  project,
};

const SOURCES = {
  main: 'url:https://github.com/acme/shop/tree/main/.throughline',
  root: 'url:https://github.com/acme/shop',
  slashed: 'url:https://github.com/acme/shop/tree/release%2F1/deploy',
  tagged: 'url:https://github.com/acme/shop/blob/v1/api.yaml',
  namesake: 'url:https://github.com/acme/shop-web/tree/main/.throughline',
  beside: 'dir:.throughline',
  broken: 'ftp:nowhere',
};

async function listen() {
  const logger = mockServices.logger.mock();
  const bus = DefaultEventsService.create({ logger });
  const events = new RepoEvents({ now: () => Date.now() });
  const sources: Record<string, string> = { ...SOURCES };
  const read: string[] = [];
  const watched = jest.fn(async (): Promise<any> =>
    Object.entries(sources).map(([name, source]) => ({
      name,
      entity: { source, location: `url:${GITLAB}/-/tree/develop/` },
    })),
  );
  const pushes = new PushWatcher({
    apps: { watched },
    poller: { poll: apps => read.push(...apps.map(({ name }) => name)) },
    integrations: ScmIntegrations.fromConfig(new ConfigReader({})),
    logger,
  });
  events.onHint(hint => pushes.hear(hint));
  await events.subscribe(bus);
  const send = async (topic: string, eventPayload: unknown) => {
    await bus.publish({ topic, eventPayload });
    await jest.advanceTimersByTimeAsync(0);
  };
  return { events, pushes, sources, watched, read, send, logger };
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

describe('a webhook', () => {
  it.each([
    ['github', githubPush(), ['main', 'root']],
    ['github.push', githubPush('refs/heads/release/1'), ['slashed']],
    ['github', githubPush('refs/tags/v1'), ['tagged']],
    ['github', githubPush('refs/heads/mai'), []],
    ['gitlab', gitlabPush('refs/heads/develop'), ['beside']],
    ['gitlab.push', gitlabPush('refs/heads/main'), []],
    ['github', pullRequest, []],
  ])(
    'has only the sources in its repo and branch read, %#',
    async (topic, payload, apps) => {
      const { read, send } = await listen();
      await send(topic, payload);
      expect(read).toEqual(apps);
    },
  );

  it.each([
    null,
    'text',
    { ref: 7, repository },
    { ref: 'main', ref_type: 'branch', repository },
    { ref: 'refs/heads/main', repository: { html_url: 'no URL' } },
    { object_kind: 'pipeline', ref: 'refs/heads/develop', project },
  ])('is ignored if it tells of no push or pull request, %#', async payload => {
    const { events, read, send, logger } = await listen();
    await send('github', payload);
    expect(read).toEqual([]);
    expect([GITHUB, GITLAB].map(url => events.lastEventAt(url))).toEqual([
      undefined,
      undefined,
    ]);
    expect(logger.warn).not.toHaveBeenCalled();
  });

  it('in a flood causes one read at once, and one after the last', async () => {
    const { read, send, watched } = await listen();
    for (let n = 0; n < 100; n++)
      await send('gitlab', gitlabPush('refs/heads/develop'));
    expect(read).toEqual(['beside']);
    await jest.advanceTimersByTimeAsync(10 * PAUSE_MS);
    expect(read).toEqual(['beside', 'beside']);
    expect(watched).toHaveBeenCalledTimes(1);
    expect(jest.getTimerCount()).toBe(0);
  });

  it('finds a source that has moved, and survives a database that was down', async () => {
    const { read, send, sources, pushes, watched } = await listen();
    await send('github', githubPush('refs/heads/next'));
    sources.main = `url:${GITHUB}/tree/next/deploy`;
    pushes.appsChanged();
    watched.mockRejectedValueOnce(new Error('down'));
    await send('github', githubPush('refs/heads/next'));
    await send('github', githubPush('refs/heads/next'));
    expect(read).toEqual(['main']);
  });
});

describe('a follower', () => {
  it.each([
    ['github', pullRequest, 'https://github.com/acme/shop.git', GITLAB],
    ['gitlab', mergeRequest, `${GITLAB}/`, GITHUB],
  ])(
    'is woken once by its repo on %s',
    async (topic, payload, url, otherUrl) => {
      const { events, send } = await listen();
      const [replaced, wake, other] = [jest.fn(), jest.fn(), jest.fn()];
      events.follow('a', url, replaced);
      events.follow('a', url, wake);
      events.follow('b', url, other);
      events.follow('b', otherUrl, other);
      await send(topic, payload);
      expect(events.lastEventAt(url)).toBe(Date.now());
      await send(topic, payload);
      await jest.advanceTimersByTimeAsync(2 * PAUSE_MS);
      expect(
        [replaced, wake, other].map(({ mock }) => mock.calls.length),
      ).toEqual([0, 1, 0]);
    },
  );

  it('misses no event that came while it was looking', async () => {
    const { events, send } = await listen();
    const wake = jest.fn();
    events.follow('a', GITHUB, wake);
    await send('github', githubPush());
    await send('github', pullRequest);
    events.follow('a', GITHUB, wake);
    await jest.advanceTimersByTimeAsync(PAUSE_MS);
    expect(wake).toHaveBeenCalledTimes(2);
  });

  it('is forgotten once it has not followed again for hours', async () => {
    const { events, send } = await listen();
    const wake = jest.fn();
    events.follow('a', GITHUB, wake);
    await jest.advanceTimersByTimeAsync(7 * 3_600_000);
    events.follow('b', GITLAB, jest.fn());
    await send('github', pullRequest);
    expect(wake).not.toHaveBeenCalled();
  });
});
