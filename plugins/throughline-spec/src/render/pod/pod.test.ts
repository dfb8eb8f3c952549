import type { Platform } from '../..';
import { FULL_PLATFORM } from '../../__testUtils__/everyKey';
import {
  envOf,
  ofKind,
  podOf,
  render,
  renderOn,
  templateOf,
} from '../../__testUtils__/sources';

const { secrets } = FULL_PLATFORM;
const DATADOG =
  'metrics: { datadog: { enabled: true, tags: { team: $(A) b, app: other } } }';

describe('a pod', () => {
  it('is placed by either spelling, which a stage can mix', () => {
    const spec = `nodeSelector: { a: one, b: one }
tolerations: [{ key: gpu, effect: NoExecute, tolerationSeconds: 5 }]
stages: { dev: { node_selector: { b: two } } }`;
    expect(podOf(render(spec))).toMatchObject({
      nodeSelector: { a: 'one', b: 'two' },
      tolerations: [
        {
          key: 'gpu',
          operator: 'Equal',
          effect: 'NoExecute',
          tolerationSeconds: 5,
        },
      ],
    });
  });

  it('takes shared ConfigMaps, and lets its own have the last word', () => {
    const [{ envFrom, volumeMounts }] = podOf(
      render(
        'config_maps: [a, { name: b, env: no }, { name: c, mount: no, optional: yes }]',
      ),
    ).containers;
    expect(envFrom?.map(source => source.configMapRef)).toEqual([
      { name: 'a', optional: false },
      { name: 'c', optional: true },
      { name: 'api', optional: true },
    ]);
    expect(volumeMounts?.slice(3).map(mount => mount.mountPath)).toEqual([
      '/var/run/config-maps/a/',
      '/var/run/config-maps/b/',
    ]);
  });

  it("follows the operator's settings, and its own word on service links", () => {
    const layer = {
      preStopDelaySeconds: 7,
      inMemoryEmptyDirs: true,
      dnsSearchDomains: ['a.io'],
      enableServiceLinks: false,
    };
    expect(podOf(renderOn('enable_service_links: true', layer))).toMatchObject({
      enableServiceLinks: true,
      terminationGracePeriodSeconds: 37,
      dnsConfig: { searches: ['a.io'] },
      containers: [{ lifecycle: { preStop: { sleep: { seconds: 7 } } } }],
      volumes: [{}, {}, { emptyDir: { medium: 'Memory' } }],
    });
  });

  it('renders the same on a platform that was stored before most keys existed', () => {
    const stored: Platform = {
      ingressSuffixes: ['x.io'],
      blockInternalPaths: true,
      globalEnv: {},
    };
    expect(render('', { platform: stored })).toEqual(
      renderOn('', { ingressSuffixes: ['x.io'] }),
    );
  });
});

describe('secret providers', () => {
  it('each get an init container that fills the one volume', () => {
    const spec =
      'extensions: { secrets: { vault: { parameters: { A: $(B) }, annotations: { role: r } }, Param_Store: {} } }';
    const { metadata, spec: pod } = templateOf(renderOn(spec, { secrets }));
    expect(
      pod?.initContainers?.map(({ image, volumeMounts }) => [
        image,
        volumeMounts?.[0],
      ]),
    ).toEqual(
      ['store:1', 'vault:1'].map(image => [
        image,
        { name: 'secret', mountPath: '/var/run/secrets/throughline/' },
      ]),
    );
    expect(envOf(pod!.initContainers![1])).toEqual({
      A: '$(B)',
      K8S_DEPLOYMENT: 'api',
    });
    expect(pod).toMatchObject({
      serviceAccountName: 'fetcher',
      automountServiceAccountToken: true,
    });
    expect(pod?.volumes?.[0]).toEqual({ name: 'secret', emptyDir: {} });
    expect(metadata?.annotations?.role).toBe('r');
  });

  it.each([
    ['', 'default:1'],
    ['extensions: { strongbox: { iam_role: r } }', 'default:1'],
    ['extensions: { strongbox: { iam_role: r, groups: [a] } }', 'strongbox:1'],
    [
      'extensions: { strongbox: { iam_role: r, groups: [a] }, secrets: { vault: {} } }',
      'vault:1',
    ],
  ])('for %j are %s', (spec, image) => {
    const pod = podOf(
      renderOn(
        spec,
        { secrets, opened: { annotations: ['iam.amazonaws.com/role'] } },
        { secrets: { providers: { default: { image: 'default:1' } } } },
      ),
    );
    expect(pod.initContainers?.map(container => container.image)).toEqual([
      image,
    ]);
  });
});

describe('Datadog', () => {
  it('runs as a modest sidecar', () => {
    const [app, agent] = podOf(
      renderOn(DATADOG, {
        datadog: { image: 'agent:7', globalTags: { team: 'none', dc: 'eu' } },
      }),
    ).containers;
    expect(envOf(agent)).toMatchObject({
      DD_TAGS: 'app:api dc:eu k8s_namespace:shop-dev team:$(A)_b',
      DD_API_KEY: { secretKeyRef: { name: 'datadog', key: 'apikey' } },
    });
    expect(agent.resources?.limits?.memory).toBe('256Mi');
    expect(envOf(app)).toMatchObject({
      DD_AGENT_HOST: 'localhost',
      DD_VERSION: '1.4.0',
    });
    expect(envOf(app)).not.toHaveProperty('STATSD_HOST');
  });

  it("is reached through the node's agent, with no sidecar", () => {
    expect(
      podOf(renderOn(DATADOG, { datadog: { mode: 'node' } })).containers.map(
        envOf,
      ),
    ).toMatchObject([{ DD_AGENT_HOST: 'status.hostIP' }]);
  });
});

describe('scaling', () => {
  it("measures CPU and memory on the app's container, beside custom metrics", () => {
    const spec =
      'replicas: { memory_threshold_percentage: 80, metrics: [{ type: external, name: queue, selector: { a: b }, value: 30 }] }';
    expect(
      ofKind(render(spec), 'HorizontalPodAutoscaler')[0].spec?.metrics,
    ).toMatchObject([
      { containerResource: { name: 'cpu', container: 'api' } },
      {
        containerResource: {
          name: 'memory',
          container: 'api',
          target: { averageUtilization: 80 },
        },
      },
      {
        type: 'External',
        external: {
          metric: { name: 'queue', selector: { matchLabels: { a: 'b' } } },
          target: { type: 'Value', value: '30' },
        },
      },
    ]);
  });

  it.each([
    [2, 2],
    [3, 1],
    ['100%', '100%'],
  ])(
    'turns a budget of %s for three pods into %s',
    (maxUnavailable, rendered) => {
      const [budget] = ofKind(
        renderOn('replicas: { minimum: 3 }', {
          disruptionBudget: { maxUnavailable },
        }),
        'PodDisruptionBudget',
      );
      expect(budget.spec?.maxUnavailable).toBe(rendered);
    },
  );
});
