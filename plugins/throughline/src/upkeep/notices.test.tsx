import { screen } from '@testing-library/react';
import type {
  StageEvent,
  StageStatus,
} from '@throughline/backstage-plugin-common';
import { ask } from '../__testUtils__/controls';
import { FakeApi, refusal } from '../__testUtils__/FakeApi';
import { findStage, renderTab } from '../__testUtils__/renderTab';
import { aRollout, aStage, at } from '../__testUtils__/replies';

function anEvent(
  kind: StageEvent['kind'],
  seconds: number,
  stage = 'dev',
): StageEvent {
  return {
    id: `${stage}-${seconds}`,
    stage,
    kind,
    time: at(seconds),
    message: `${stage} was ${kind}.`,
  };
}

function devWith(lastEvent?: StageEvent): StageStatus {
  return aStage('dev', {
    rollout: aRollout('dev', 1, { finishedAt: at(30) }),
    lastEvent,
  });
}

describe('drift', () => {
  it.each([
    { kind: 'repaired', name: 'Drift repaired' },
    { kind: 'not-repaired', name: 'Drift not repaired' },
  ] as const)('that was $kind shows on the card', async ({ kind, name }) => {
    renderTab(new FakeApi([devWith(anEvent(kind, 60))]));
    expect(
      (await findStage('dev')).getByRole('group', { name }),
    ).toHaveTextContent(`dev was ${kind}.`);
  });

  it.each([
    {
      what: 'a repair from before the rollout ended',
      event: anEvent('repaired', 10),
    },
    { what: 'a resume', event: anEvent('resumed', 60) },
  ])('is not claimed for $what', async ({ event }) => {
    renderTab(new FakeApi([devWith(event)]));
    expect((await findStage('dev')).queryByText(event.message)).toBeNull();
  });
});

describe("a stage's events", () => {
  const open = (): Promise<HTMLElement> => ask('dev', 'Events');

  it('are fetched when opened, for that stage alone', async () => {
    const api = new FakeApi([devWith()]);
    api.events = [
      anEvent('repaired', 3),
      anEvent('resumed', 2, 'prod'),
      anEvent('paused', 1),
    ];
    renderTab(api);
    await findStage('dev');
    expect(api.count('listEvents')).toBe(0);

    await open();
    expect(
      await screen.findByRole('list', { name: 'Newest first' }),
    ).toHaveTextContent(/^dev was repaired\. [^.]*dev was paused\.[^.]*$/);
  });

  it('say so when there are none', async () => {
    renderTab(new FakeApi([devWith()]));
    await open();
    expect(await screen.findByText(/no events yet/)).toBeVisible();
  });

  it('say why they could not be loaded', async () => {
    const api = new FakeApi([devWith()]);
    api.errors.listEvents = await refusal(500, 'The database is down.');
    renderTab(api);
    await open();
    expect(await screen.findByRole('alert')).toHaveTextContent(
      'The database is down.',
    );
  });
});

describe('decommissioning', () => {
  it('says what each stage waits for, with or without a card, and offers no promotion', async () => {
    const api = new FakeApi([
      aStage('prod', {
        promotion: 'manual',
        next: { release: 1, reason: 'Ready.' },
      }),
    ]);
    api.status.decommissioning = [
      { stage: 'prod', reason: 'Waiting for Service api to go' },
      { stage: 'canary', reason: 'Waiting for cluster edge' },
    ];
    renderTab(api);

    const prod = await findStage('prod');
    expect(
      prod.getByRole('group', { name: 'Decommissioning' }),
    ).toHaveTextContent('Waiting for Service api to go');
    expect(
      prod.getByRole('button', { name: 'Promote to prod' }),
    ).toHaveAccessibleDescription(/is being decommissioned/);
    expect(screen.getByRole('status')).toHaveTextContent(
      /Decommissioning canary.*Waiting for cluster edge/,
    );
  });
});
