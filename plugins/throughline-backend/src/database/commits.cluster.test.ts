import { databases, ENGINES, openStore } from './__testUtils__/engines';

describe.each(ENGINES)('the stored commits on %s', engine => {
  async function withRelease() {
    const store = await openStore(await databases.init(engine));
    await store.apps.claim('shop', { tags: [], kubernetesId: 'shop' });
    await store.releases.insert({
      app: 'shop',
      id: 1,
      createdAt: 0,
      cause: 'request',
      snapshot: {} as never,
    });
    return store;
  }

  it('are found by the start of an id or by a pull request, and go with their release', async () => {
    const store = await withRelease();
    const key = { repo: 'git/acme/shop', base: '', head: 'abc' };
    const range = { ...key, added: [], removed: [] };
    await store.commitRanges.put('shop', 1, { ...range, partial: true });
    await store.commitRanges.put('shop', 1, range);
    const sha = 'abcdef19'.padEnd(40, 'f');
    const commit = { repo: key.repo, sha, pullRequest: 7, authoredAt: 2e12 };
    await store.releaseCommits.replace('shop', 1, [commit, commit]);
    const find = () =>
      Promise.all([
        store.releaseCommits.appsWith({ sha: 'abcdef1' }),
        store.releaseCommits.appsWith({ sha }),
        store.releaseCommits.appsWith({ sha: 'abcdef2' }),
        store.releaseCommits.appsWith({ pullRequest: 7, repo: key.repo }),
        store.commitRanges.appsOf(key.repo),
      ]);

    expect(await find()).toEqual([['shop'], ['shop'], [], ['shop'], ['shop']]);
    expect(
      await store.commitRanges.getMany('shop', [key, { ...key, head: 'x' }]),
    ).toEqual([range]);
    expect(await store.commitRanges.outlines('shop')).toEqual([
      { ...key, partial: false, size: 0 },
    ]);
    expect(await store.releaseCommits.timesOf(['shop'])).toEqual([
      { app: 'shop', release: 1, authoredAt: 2e12 },
    ]);

    await store.releases.remove('shop');
    expect((await find()).flat()).toEqual([]);
  });

  it('are read by one replica at a time, and again if that one dies', async () => {
    const { commitReads } = await withRelease();
    const read = { app: 'shop', release: 1, stage: '' };
    await commitReads.add(read, 10);
    await commitReads.add(read, 99);

    const claims = await Promise.all(
      [1, 2, 3].map(() => commitReads.claim(5, 10, 50)),
    );

    expect(claims.flat()).toEqual([{ ...read, attempts: 1 }]);
    expect(await commitReads.claim(5, 49, 99)).toEqual([]);
    expect(await commitReads.claim(5, 50, 99)).toEqual([
      { ...read, attempts: 2 },
    ]);
  });
});
