import { SIGNAL_CHANNEL } from '@throughline/backstage-plugin-common';
import { REPO_ROOT, startStandInExporter } from '@throughline/demo';
import { startPrometheus, waitFor } from '@throughline/local-stack';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page, WebSocketRoute } from 'playwright-core';
import { seriousFindings } from './harness/accessibility';
import { openBrowser, type OpenBrowser } from './harness/browser';
import { KUBECONFIG, kubectlIn } from './harness/cluster';
import { context, spec } from './harness/documents';
import { layoutFaults, onAPhone } from './harness/layout';
import { TestPortal } from './harness/portal';
import { Screen } from './harness/screen';
import { putFile } from './rig/putFile';

const CI_TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
const HOTFIX = 'registry.example.com/app:hotfix';
const REGIONS = [
  'canary-europe',
  'canary-north-america',
  'prod-europe-west',
  'prod-europe-north',
  'prod-north-america-east',
  'prod-north-america-west',
  'prod-asia-southeast',
  'prod-australia',
  'disaster-recovery',
  'partner-sandbox',
];

jest.setTimeout(5 * 60_000);

const stops: Array<() => unknown> = [];
const portal: TestPortal = new TestPortal({
  frontend: true,
  components: ['manifests'],
  templates: true,
  async config({ dir }) {
    const exporter = await startStandInExporter(KUBECONFIG);
    stops.push(exporter.stop);
    const { url, stop } = await startPrometheus({
      dataDir: join(dir, 'prometheus'),
      scrape: [{ job: 'stand-in-exporter', target: exporter.target }],
    });
    stops.push(stop);
    const approvals = { groups: ['{{ owner }}'], count: 2 };
    return {
      throughline: {
        metrics: { providers: [{ name: 'prometheus', url }] },
        pipelines: {
          gated: {
            owners: ['payments'],
            stages: [
              portal.stage('dev'),
              portal.stage('prod', { after: ['dev'], approvals }),
            ],
          },
          worldwide: {
            owners: ['payments'],
            stages: [
              portal.stage('integration'),
              portal.stage('regulatory-compliance', {
                after: ['integration'],
                approvals,
              }),
              ...REGIONS.map(name =>
                portal.stage(name, { after: ['regulatory-compliance'] }),
              ),
            ],
          },
        },
      },
    };
  },
});
let browser: OpenBrowser;
let page: Page;
let screen: Screen;
let shopRelease: number;

const openTab = (app: string) =>
  page.goto(`${portal.url}/catalog/default/component/${app}/deployments`);

async function promote(stage: string, release: number): Promise<void> {
  await screen.press(
    screen.stage(stage).getByRole('button', { name: `Promote to ${stage}` }),
  );
  await screen.dialog.getByRole('group', { name: 'Changes' }).waitFor();
  await screen.confirm(`Promote release ${release}`);
  await screen.focusIsIn(screen.stage(stage));
}

/** It lands on the fleet page. */
async function signInAs(name: string): Promise<void> {
  await screen.press(page.getByRole('link', { name: 'Switch user' }));
  await screen.press(page.getByRole('button', { name: `Sign in as ${name}` }));
  await page.getByRole('table', { name: 'Apps by stage' }).waitFor();
}

/** A page asks for an entity once, and the catalog reads its locations in any order. */
const inCatalog = (kind: string, name: string) =>
  waitFor(`${kind} ${name} to be in the catalog`, async () => {
    const reply = await fetch(
      `${portal.url}/api/catalog/entities/by-name/${kind}/default/${name}`,
      { headers: { authorization: `Bearer ${portal.token}` } },
    );
    return reply.ok;
  });

beforeAll(async () => {
  // First, so that a missing Chromium is reported before the frontend is built.
  browser = await openBrowser();
  page = browser.page;
  screen = new Screen(page);
  await portal.start();
  putFile(
    join(portal.appsDir, 'people/catalog-info.yaml'),
    readFileSync(join(REPO_ROOT, 'examples/people.yaml'), 'utf8'),
  );
  await portal.addShop();
  await inCatalog('template', 'new-service');
  await inCatalog('group', 'payments');
  await inCatalog('user', 'guest');
  await inCatalog('user', 'ana');
  const cut = await portal.api.createRelease('shop', {
    traceparent: `00-${CI_TRACE_ID}-00f067aa0ba902b7-01`,
  });
  shopRelease = cut.release.id;
}, 10 * 60_000);

afterEach(() => {
  // Emptied, so that one test's error does not fail the rest.
  const errors = browser?.errors.splice(0) ?? [];
  if (errors.length > 0)
    throw new Error(`The browser logged errors:\n${errors.join('\n')}`);
});

afterAll(async () => {
  await browser?.close();
  await portal.stop();
  await portal.gitea?.destroy();
  for (const stop of stops.reverse()) await stop();
});

describe('the portal, in Chromium', () => {
  it('takes a service from a template to prod', async () => {
    await page.goto(`${portal.url}/create/templates/default/new-service`);
    await page.getByLabel(/^Name/).fill('ledger');
    await page.getByLabel(/^Owner/).fill('payments');
    await page.getByRole('option', { name: 'payments' }).click();
    await page.getByRole('button', { name: 'Next', exact: true }).click();
    await page.getByLabel(/^Repository/).fill('ledger');
    await page.getByLabel(/^Repository/).blur();
    await page.getByRole('button', { name: 'Review' }).click();
    await page.getByRole('button', { name: 'Create', exact: true }).click();
    const link = page.locator('a[href$="/ledger/deployments"]');
    await page.goto((await link.getAttribute('href'))!);

    await screen.see(
      'hardening',
      (await portal.api.getStatus('ledger')).release!.id,
    );
    const { id } = (await portal.api.getStatus('ledger')).release!;
    await promote('prod', id);
    await screen.see('prod', id);
    expect(
      await screen
        .region('Lineage')
        .getByRole('group', { name: 'Commit' })
        .innerText(),
    ).toContain((await portal.gitea!.api.headOf('acme/ledger'))!.slice(0, 7));
    expect(
      await kubectlIn(portal.namespace('ledger', 'prod')).get(
        'deployment/ledger',
      ),
    ).toMatchObject({
      status: { availableReplicas: 2 },
    });
  });

  it("lists that service's pull request in a promotion, and finds it on the fleet page", async () => {
    const { api } = portal.gitea!;
    const path = '.throughline/ledger.yaml';
    const branch = 'debug';
    await api.commit(
      'acme/ledger',
      {
        [path]: `${await api.readFile('acme/ledger', path)}\nreplicas: { minimum: 3, maximum: 3 }\n`,
      },
      { branch, message: 'Add a replica' },
    );
    await api.request('POST', '/repos/acme/ledger/pulls', {
      head: branch,
      base: 'main',
      title: 'Scale up',
    });
    const commit = await api.merge('acme/ledger', 1);
    const { release } = await portal.api.createRelease('ledger', { commit });
    await screen.see('hardening', release.id);
    const listed = screen.dialog.getByRole('link', { name: '#1' });
    expect(
      await seriousFindings(page, async () => {
        await screen.press(
          screen.stage('prod').getByRole('button', { name: 'Promote to prod' }),
        );
        await listed.waitFor();
      }),
    ).toEqual([]);
    expect(await listed.getAttribute('href')).toBe(
      `${portal.gitea!.url}/acme/ledger/pulls/1`,
    );

    await page.goto(`${portal.url}/throughline?view=commits&commit=%231`);
    const stages = screen.region('ledger').getByRole('listitem');
    expect(await seriousFindings(page, () => stages.first().waitFor())).toEqual(
      [],
    );
    expect(await stages.allTextContents()).toEqual([
      expect.stringMatching(/^dev Running/),
      expect.stringMatching(/^hardening Running/),
      expect.stringMatching(/^prod Not running/),
    ]);
  });

  it('takes a newcomer from the overview to prod, and back along the lineage to the CI run', async () => {
    const rolloutIn = (stage: string) => `Release ${shopRelease} in ${stage}`;
    await page.goto(`${portal.url}/catalog/default/component/shop`);
    expect(
      await seriousFindings(page, () =>
        screen.region('Deployments').getByRole('table').waitFor(),
      ),
    ).toEqual([]);
    await screen.press(page.getByRole('link', { name: 'Open deployments' }));
    await screen.see('hardening', shopRelease);
    expect(await screen.stage('prod').innerText()).toContain(
      'Nothing has been rolled out here yet',
    );

    await promote('prod', shopRelease);
    await screen.see('prod', shopRelease);
    await screen.stage('prod').getByText('Healthy').waitFor();
    await screen
      .region('Trace')
      .getByRole('button', { name: /^shop prod, Succeeded/ })
      .waitFor();
    expect(await screen.region(rolloutIn('prod')).innerText()).toContain(
      'by guest',
    );
    expect(
      await seriousFindings(page, () => screen.region('Trace').waitFor()),
    ).toEqual([]);
    const prodUrl = page.url();

    for (const stage of ['hardening', 'dev']) {
      await screen.press(
        screen.region('Lineage').getByRole('link', { name: rolloutIn(stage) }),
      );
      await screen
        .region(rolloutIn(stage))
        .getByRole('button', { name: new RegExp(`^shop ${stage}, Succeeded`) })
        .waitFor();
    }
    const run = screen.region('Lineage').getByRole('group', { name: 'CI run' });
    await screen.press(run.getByRole('button', { name: 'Copy the trace id' }));
    await run.getByText('Copied').waitFor({ state: 'attached' });
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe(
      CI_TRACE_ID,
    );

    await page.goBack();
    await screen.region(rolloutIn('hardening')).waitFor();
    await page.goBack();
    await screen.region(rolloutIn('prod')).waitFor();
    expect(page.url()).toBe(prodUrl);

    const checks = screen.region('Checks');
    await screen.press(
      checks.getByRole('button', {
        name: 'Output of smoke, post-tasks of api',
      }),
    );
    const output = await checks.getByRole('log').innerText();
    expect(output).toContain('"stage":"prod"');
    expect(output).toContain('"team":"checkout"');

    await page.getByRole('link', { name: 'Kubernetes' }).click();
    await page.getByRole('button', { name: 'local Cluster' }).click();
    for (const workload of ['api', 'web'])
      await page
        .getByRole('button', {
          name: `${workload} Deployment namespace: ${portal.namespace('shop', 'prod')}`,
        })
        .first()
        .waitFor();
  });

  it('keeps an edit by hand while a stage is paused, and shows its repair', async () => {
    const setImage = (app: string) =>
      kubectlIn(portal.namespace(app, 'dev')).run(
        'set',
        'image',
        'deployment/api',
        `api=${HOTFIX}`,
      );
    const notice = (name: string) =>
      screen.stage('dev').getByRole('group', { name });
    await portal.addApp('till', {
      'context.yaml': context('till'),
      'api.yaml': spec('1'),
    });
    await openTab('till');
    await screen.see('dev', 1);

    await screen.choose('dev', 'Pause');
    await screen.dialog.locator('input:focus').waitFor();
    await page.keyboard.type('incident 12');
    await page.keyboard.press('Enter');
    await screen.dialogCloses();
    expect(await notice('Paused').innerText()).toContain(
      'By guest: incident 12',
    );

    await setImage('till');
    // Once a later edit elsewhere has been put back, the backend has seen the one before it.
    await portal.rollout('shop', 'dev', shopRelease);
    await setImage('shop');
    await portal.events('shop', /put back/);
    expect(await imageOf('till')).toBe(HOTFIX);
    await screen.stage('dev').getByTitle(HOTFIX, { exact: true }).waitFor();

    await screen.press(
      screen.stage('dev').getByRole('button', { name: 'Resume dev' }),
    );
    await screen.dialog
      .getByRole('list', { name: 'These edits will be undone' })
      .waitFor();
    await screen.confirm('Resume dev');
    expect(await notice('Drift repaired').innerText()).toContain(
      'Deployment api was changed',
    );
    expect(await imageOf('till')).toBe(spec('1').image);

    await screen.choose('dev', 'Events');
    const events = screen.dialog.getByRole('list');
    expect(await events.innerText()).toMatch(
      /put back.*Resumed by.*Paused by.*incident 12/s,
    );
    await page.keyboard.press('Escape');
    await screen.dialogCloses();
    await screen.focusIsIn(screen.stage('dev'));
  });

  it('puts the cause of a failure first, rolls back, and compares the two releases', async () => {
    await portal.addApp('kiosk', {
      'context.yaml': context('kiosk'),
      'api.yaml': spec('1'),
    });
    await openTab('kiosk');
    await screen.see('dev', 1);
    await screen.press(page.getByRole('button', { name: 'New release' }));
    await screen.dialog
      .getByLabel('Image of api')
      .fill(spec('crashloop').image);
    await screen.confirm('Cut release');

    const cause = screen.region('Cause of failure');
    expect(await cause.innerText()).toMatch(
      /crashes with exit code 1.*last exit 1 \(Error\).*BackOff/s,
    );
    await screen.press(
      cause.getByRole('button', {
        name: 'Output of the crashed container of api',
      }),
    );
    const { id } = await portal.rollout('kiosk', 'dev', 2);
    const { text } = await portal.api.getWorkloadLogs('kiosk', id, 'api');
    expect(await cause.getByRole('log').textContent()).toBe(text);
    expect(await seriousFindings(page, () => cause.waitFor())).toEqual([]);

    await screen.press(
      screen
        .stage('dev')
        .getByRole('button', { name: 'Roll back to release 1' }),
    );
    await screen.confirm('Roll back to release 1');
    await screen.see('dev', 1);
    expect(await screen.stage('dev').innerText()).toContain(
      'Rollback from release 2',
    );
    expect(await imageOf('kiosk')).toBe(spec('1').image);

    await page.getByRole('tab', { name: 'Rollout' }).press('ArrowRight');
    await page.keyboard.press('Enter');
    for (const release of [1, 2])
      await page
        .getByRole('checkbox', { name: `Compare release ${release}` })
        .press('Space');
    expect(
      await page.getByRole('group', { name: 'Changes' }).innerText(),
    ).toContain(`+ ${spec('crashloop').image}`);
    expect(
      await seriousFindings(page, () =>
        page.getByRole('group', { name: 'Changes' }).waitFor(),
      ),
    ).toEqual([]);
  });

  it("takes two people's approvals on the fleet page, and names both in the lineage", async () => {
    await page.goto(`${portal.url}/throughline`);
    await page.getByRole('table', { name: 'Apps by stage' }).waitFor();
    await portal.addApp('vault', {
      'context.yaml': context('vault', { pipeline: 'gated' }),
      'api.yaml': spec('1'),
    });
    const approve = page.getByRole('button', {
      name: 'Approve or reject release 1 of vault for prod',
    });
    expect(await seriousFindings(page, () => approve.waitFor())).toEqual([]);
    expect(
      await seriousFindings(page, async () => {
        await screen.press(approve);
        await screen.dialog.getByRole('group', { name: 'Changes' }).waitFor();
      }),
    ).toEqual([]);
    // The lineage leaves out a wait of under a second.
    const [{ pending }] = (await portal.api.listApprovals({ app: 'vault' }))
      .items;
    await waitFor(
      'the release to have waited a second',
      () => Date.now() - Date.parse(pending.since) > 1_000,
    );
    await screen.confirm('Approve release 1');
    await approve.waitFor({ state: 'detached' });
    await screen.focusIsIn(screen.region('Waiting for your approval'));
    await page.getByText('It needs 1 more approval.').waitFor();
    expect(
      (await portal.api.listRollouts('vault', { stage: 'prod' })).items,
    ).toEqual([]);

    await signInAs('Ana Lind');
    await page.getByText('1 of 2 approvals').waitFor();
    await screen.press(approve);
    await screen.dialog.getByText(/guest approved/).waitFor();
    await screen.confirm('Approve release 1');
    await portal.rollout('vault', 'prod', 1);
    await screen.press(
      page.getByRole('link', { name: /^Release 1, vault in prod/ }),
    );
    await screen
      .region('Lineage')
      .getByText('Approval by guest, Ana Lind')
      .waitFor();
    expect(await page.locator('body').innerText()).not.toMatch(
      /(user|group):default/,
    );
    await signInAs('guest');

    await page.goto(`${portal.url}/throughline?view=dora`);
    expect(
      await seriousFindings(page, () =>
        page.getByRole('img', { name: /^Deployments by day/ }).waitFor(),
      ),
    ).toEqual([]);
  });

  it('fits a phone, with long names and twelve stages', async () => {
    const app = 'settlement-reconciliation';
    await portal.addApp(app, {
      'context.yaml': context(app, { pipeline: 'worldwide' }),
      'bank-statement-importer.yaml': spec(
        '2026.11.0-rc.3-with-statement-support',
      ),
    });
    await portal.rollout(app, 'integration', 1);
    await portal.api.createRelease(app, {
      images: { 'bank-statement-importer': spec('crashloop').image },
    });
    await portal.rollout(app, 'integration', 2);
    // The plugin's own part of a page: Backstage's row of tabs scrolls.
    const content = page.getByTestId('throughline');

    await onAPhone(page, async () => {
      // First, that the check sees both faults.
      await page.goto('about:blank');
      await page.setContent(
        `<p style="width: 2em; overflow-wrap: anywhere">hardening</p><p style="margin-left: 340px">production</p>`,
      );
      expect(await layoutFaults(page.locator('body'))).toEqual([
        'The page scrolls sideways',
        '"hardening" is broken, in "hardening"',
        '"production" runs off the edge',
      ]);

      await openTab(app);
      await screen.region('Cause of failure').waitFor();
      await screen.region('Trace').waitFor();
      expect(await layoutFaults(content)).toEqual([]);

      await screen.press(
        screen.stage('integration').getByRole('button', { name: /^Roll back/ }),
      );
      await screen.dialog.getByRole('group', { name: 'Changes' }).waitFor();
      expect(await layoutFaults(screen.dialog)).toEqual([]);
      await page.keyboard.press('Escape');
      await screen.dialogCloses();

      await page.getByRole('tab', { name: 'History' }).click();
      await page.getByRole('table', { name: 'Releases' }).waitFor();
      expect(await layoutFaults(content)).toEqual([]);

      await page.goto(`${portal.url}/throughline`);
      await page.getByRole('rowheader', { name: app }).waitFor();
      await page.getByRole('button', { name: `release 1 of ${app}` }).waitFor();
      expect(await layoutFaults(content)).toEqual([]);

      await page.getByRole('tab', { name: 'DORA' }).click();
      await page.getByRole('group', { name: 'Most deployments' }).waitFor();
      expect(await layoutFaults(content)).toEqual([]);
    });
  });

  it("lists the objects of the demo's chart as the cluster has them, and shows a change by object", async () => {
    const app = 'reviews';
    cpSync(
      join(REPO_ROOT, 'examples/showcase/apps', app),
      join(portal.appsDir, app),
      { recursive: true },
    );
    await portal.addApp(app, {});
    await portal.api.createRelease(app, {});
    await portal.rollout(app, 'dev', 1);
    const kubectl = kubectlIn(portal.namespace(app, 'dev'));
    const content = page.getByTestId('throughline');
    const rows = screen.region('Objects').getByRole('listitem');

    await openTab(app);
    await page.getByRole('tab', { name: 'Objects' }).click();
    await rows.first().waitFor();
    expect(
      (await rows.allTextContents())
        .map(row => row.split(' ').slice(0, 3).join(' '))
        .sort(),
    ).toEqual(
      (await kubectl.names('deployments,statefulsets,services,secrets')).map(
        name => `${name.replace('/', ' ')} Healthy`,
      ),
    );

    await portal.api.createRelease(app, {
      images: { api: spec('crashloop').image },
    });
    await rows.first().getByText('Degraded').waitFor();
    expect(await rows.first().textContent()).toMatch(
      /^Deployment reviews-api .*crashes with exit code 1/,
    );
    await portal.rollout(app, 'dev', 2);
    expect(await seriousFindings(page, () => rows.first().waitFor())).toEqual(
      [],
    );

    await onAPhone(page, async () => {
      expect(await layoutFaults(content)).toEqual([]);
      await screen.press(
        screen.stage('dev').getByRole('button', { name: /^Roll back/ }),
      );
      const patches = screen.dialog.getByRole('button', { name: /^Object / });
      await patches.first().waitFor();
      // The generated password is no change.
      expect(await patches.allTextContents()).toEqual([
        'Object Deployment/reviews-api changed, +1 −1',
        'Object Job/reviews-login (hook) changed, +1 −1',
        'Object Job/reviews-migrate (hook) changed, +2 −2',
      ]);
      expect(await layoutFaults(screen.dialog)).toEqual([]);
      await screen.confirm('Roll back to release 1');
    });
    await rows.getByText('Degraded').waitFor({ state: 'detached' });
    await screen.see('dev', 1);
  });

  it('asks nothing while nothing changes, and catches up after its connection was cut', async () => {
    // The signals are held here, since any app's change would cause one, and with it a request.
    let connected = true;
    let held: { socket: WebSocketRoute; signal: string } | undefined;
    await page.routeWebSocket(/signals/, socket => {
      if (!connected) return void socket.close({ code: 4000 });
      return socket.connectToServer().onMessage(message => {
        const signal = message.toString();
        if (JSON.parse(signal).channel === SIGNAL_CHANNEL)
          held = { socket, signal };
      });
    });
    await page.clock.install();
    await portal.addApp('clock', {
      'context.yaml': context('clock'),
      'api.yaml': spec('1'),
    });
    await portal.rollout('clock', 'dev', 1);
    await openTab('clock');
    await screen.stage('dev').waitFor();
    await portal.api.pause('clock', 'dev');
    const { socket, signal } = await waitFor('a signal', () => held);

    const status = /\/api\/throughline\/apps\/clock$/;
    await Promise.all([page.waitForRequest(status), socket.send(signal)]);
    const paused = screen.stage('dev').getByRole('group', { name: 'Paused' });
    await paused.waitFor();

    const asked: string[] = [];
    page.on('request', request => {
      if (status.test(request.url())) asked.push(request.url());
    });
    // Each jump is past a poll. In between, the backend repeats its last signal.
    for (let jump = 0; jump < 4; jump++) {
      socket.send(signal);
      await page.clock.fastForward(3_500);
      await page.evaluate(
        `fetch('/.backstage/health/v1/liveness').then(reply => reply.status)`,
      );
    }
    expect(asked).toEqual([]);

    connected = false;
    await socket.close();
    await portal.api.resume('clock', 'dev');
    await page.clock.runFor(60_000);
    await paused.waitFor({ state: 'detached' });
  });
});

async function imageOf(app: string): Promise<string> {
  const { spec: deployed } = await kubectlIn(portal.namespace(app, 'dev')).get(
    'deployment/api',
  );
  return deployed.template.spec.containers[0].image;
}
