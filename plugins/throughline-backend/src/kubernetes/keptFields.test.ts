import { keptOf } from './keptFields';
import { ObjectCache } from './ObjectCache';
import { eventParserFor } from './parseEvent';

const pod = (resourceVersion: string, status = {}, more = {}): any => ({
  metadata: {
    ...{ name: 'a', namespace: 'n', uid: 'u', resourceVersion },
    labels: { 'throughline.dev/app': 'shop' },
    generateName: 'api-',
    ownerReferences: [{ kind: 'ReplicaSet', controller: true }],
    ...more,
    managedFields: [{ fieldsV1: { 'f:spec': {} } }],
  },
  spec: {
    containers: [{ name: 'api', image: 'api:1', env: [{ name: 'A' }] }],
    volumes: [{ name: 'data' }, { name: 'kube-api-access-x' }],
    tolerations: [{}],
  },
  status,
});
const podCache = () => new ObjectCache(undefined, keptOf('Pod'));

describe('a cache of pods', () => {
  it("keeps only what is read of a controller's pod, and all of one that could drift", () => {
    const bare = pod('1', {}, { name: 'b', ownerReferences: [] });
    const cache = podCache();
    cache.replace([pod('1'), bare], '1');
    expect(cache.all().map((held: any) => held.spec)).toEqual([
      {
        containers: [{ name: 'api', image: 'api:1' }],
        volumes: [{ name: 'data' }],
      },
      bare.spec,
    ]);
  });

  it('tells of an event only if what it keeps has changed', () => {
    const cache = podCache();
    const events = [
      pod('1', { phase: 'Pending' }),
      pod('2', { phase: 'Pending', podIP: '10.0.0.1' }),
      pod('3', { phase: 'Running' }),
      pod('4', { phase: 'Running' }, { deletionTimestamp: 'now' }),
    ];
    expect(events.map(each => cache.observe('MODIFIED', each))).toEqual([
      true,
      false,
      true,
      true,
    ]);
  });

  it('tells of a change that a read brought before the watch did', () => {
    const cache = podCache();
    cache.remember(pod('2'));
    expect(cache.observe('ADDED', pod('2'))).toBe(true);
    cache.remember(pod('3'));
    expect(cache.replaceWithSlim([cache.slim(pod('3'))], '3')).toHaveLength(1);
  });

  it('finds in a new list what changed, and what was made again under its name', () => {
    const cache = podCache();
    const named = (name: string, version: string, uid = name) =>
      cache.slim(pod(version, {}, { name, uid }));
    cache.replace(
      ['a', 'b', 'c'].map(name => named(name, '1')),
      '1',
    );
    const changes = cache.replaceWithSlim(
      [named('a', '1'), named('b', '2'), named('c', '3', 'new')],
      '3',
    );
    expect(
      changes.map(({ before, after }) =>
        [before, after].map(held => held?.metadata.uid),
      ),
    ).toEqual([
      ['c', undefined],
      ['b', 'b'],
      [undefined, 'new'],
    ]);
  });
});

describe("an event's line", () => {
  const parse = (path: string, object: object) =>
    eventParserFor(path)(JSON.stringify({ type: 'ADDED', object })).object;

  it('is read without its field managers, whatever its annotations say', () => {
    const note = ',"managedFields":[]},"spec":{';
    const object = pod('1', {}, { annotations: { note } });
    expect(parse('/api/v1/namespaces/n/pods', object)).toEqual({
      ...object,
      metadata: { ...object.metadata, managedFields: undefined },
    });
  });

  it('is read whole for a workload, and where its keys are in another order', () => {
    const object = pod('1');
    expect(parse('/apis/apps/v1/deployments', object)).toEqual(object);
    const metadata = {
      name: 'a',
      managedFields: [],
      resourceVersion: '1',
      finalizers: [],
    };
    const odd = { metadata, spec: {} };
    expect(parse('/api/v1/pods', odd)).toEqual(odd);
  });
});
