import { screen, waitFor } from '@testing-library/react';
import { ANNOTATION_APP } from '@throughline/backstage-plugin-common';
import { FakeApi, refusal } from '../__testUtils__/FakeApi';
import { findStage, renderTab } from '../__testUtils__/renderTab';
import { aRollout, aStage, runs } from '../__testUtils__/replies';

const devWithRelease1 = (): FakeApi =>
  new FakeApi([aStage('dev', { rollout: aRollout('dev', 1), ...runs(1) })]);

describe('the Deployments tab', () => {
  it('shows what each stage has, and what last succeeded where the newest rollout did not', async () => {
    const finishedAt = new Date(Date.now() - 5.5 * 60_000).toISOString();
    const dev = aRollout('dev', 2, { finishedAt });
    renderTab(
      new FakeApi([
        aStage('dev', { rollout: dev, lastSucceeded: dev, ...runs(2) }),
        aStage('hardening', {
          rollout: aRollout('hardening', 2, {
            state: 'Failed',
            reason: 'api keeps crashing.',
          }),
          lastSucceeded: aRollout('hardening', 1),
        }),
        aStage('prod'),
      ]),
    );

    const first = await screen.findByRole('article', { name: 'dev' });
    expect(first).toHaveTextContent(
      /Runs release 2.*api.*1\.2\.0.*Release 2.*Succeeded.*5 min ago/,
    );
    expect(first).not.toHaveTextContent('Last succeeded');
    expect(
      screen.getByRole('article', { name: 'hardening' }),
    ).toHaveTextContent(
      /Release 2.*Failed.*api keeps crashing.*Last succeeded: Release 1/,
    );
    expect(screen.getByRole('article', { name: 'prod' })).toHaveTextContent(
      'Nothing has been rolled out here yet.',
    );
  });

  it('gives a source error with its file, line and fix, beside what still runs', async () => {
    const api = devWithRelease1();
    api.status.source.problems = [
      {
        severity: 'error',
        file: 'api.yaml',
        line: 4,
        column: 1,
        message: 'Unknown key replica.',
        fix: 'Write replicas.',
      },
    ];
    renderTab(api);

    expect(await screen.findByRole('alert')).toHaveTextContent(
      /1 error.*api\.yaml:4:1 Unknown key replica\.Fix: Write replicas\./,
    );
    expect((await findStage('dev')).getByText('Succeeded')).toBeVisible();
  });

  it('shows an app that has no image yet as waiting, with what CI must run', async () => {
    const api = new FakeApi([aStage('dev')]);
    api.status.release = null;
    api.status.waitsForCi = {
      workloads: ['api'],
      artifacts: [],
      reason: 'Waiting for CI to release the first image of api.',
      command: 'throughline release shop --image api=IMAGE',
    };
    renderTab(api);

    expect(await screen.findByRole('status')).toHaveTextContent(
      /^Waiting for CI.*throughline release shop --image api=IMAGE$/,
    );
    expect(screen.queryByRole('alert')).toBeNull();
  });

  it('shows how to start when the entity has no annotation, and asks the backend nothing', async () => {
    const api = devWithRelease1();
    renderTab(api, { annotations: {} });

    expect(
      await screen.findByText(/throughline\.dev\/source: dir:\.throughline/),
    ).toBeVisible();
    expect(api.calls).toEqual([]);
  });

  it('says that a new app is being picked up, until it is', async () => {
    const api = devWithRelease1();
    api.errors.getStatus = await refusal(404, 'There is no app shop.');
    renderTab(api);
    expect(
      await screen.findByText('Throughline is picking up shop'),
    ).toBeVisible();

    api.errors = {};
    expect(await screen.findByRole('article', { name: 'dev' })).toBeVisible();
  });

  it("names the entity that holds the app's name, and does not offer that entity's stages", async () => {
    const api = devWithRelease1();
    api.status.entityRef = 'component:payments/shop';
    renderTab(api);

    expect(
      await screen.findByRole('link', { name: 'payments/shop' }),
    ).toHaveAttribute('href', '/catalog/payments/component/shop');
    expect(
      screen.getByText(/Nothing is deployed from this entity's source/),
    ).toBeVisible();
    expect(screen.queryByRole('article')).not.toBeInTheDocument();
  });

  it("shows another entity's app to an entity that only points at it", async () => {
    const api = devWithRelease1();
    api.status.entityRef = 'system:default/store';
    renderTab(api, { annotations: { [ANNOTATION_APP]: 'shop' } });

    expect(await screen.findByRole('article', { name: 'dev' })).toBeVisible();
    expect(screen.getByRole('link', { name: 'store' })).toBeVisible();
  });

  it('keeps the stages through a failed refresh, with a notice that clears itself', async () => {
    const api = devWithRelease1();
    renderTab(api);
    await findStage('dev');

    api.errors.getStatus = new TypeError('Failed to fetch');
    expect(await screen.findByRole('alert')).toHaveTextContent(
      /Could not refresh.*Failed to fetch/,
    );
    expect((await findStage('dev')).getByText('Succeeded')).toBeVisible();
    expect((await findStage('dev')).getByText('Health unknown')).toBeVisible();

    api.errors = {};
    await waitFor(() =>
      expect(screen.queryByRole('alert')).not.toBeInTheDocument(),
    );
  });

  it('takes the stages away from someone who may no longer read them', async () => {
    const api = devWithRelease1();
    renderTab(api);
    await findStage('dev');

    api.errors.getStatus = await refusal(403, 'You lack throughline.app.read.');
    expect(await screen.findByRole('alert')).toHaveTextContent(
      'You lack throughline.app.read.',
    );
    expect(screen.queryByRole('article')).not.toBeInTheDocument();
  });
});
