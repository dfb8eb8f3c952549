import {
  defaultEntityPresentation,
  entityPresentationApiRef,
  type EntityPresentationApi,
} from '@backstage/plugin-catalog-react';
import { TestApiProvider } from '@backstage/test-utils';
import { render, screen } from '@testing-library/react';
import { Named } from './Named';

const CATALOG: Record<string, string> = {
  'user:default/ana': 'Ana Lind',
  'user:default/j.doe': '<b>$& Doe</b>',
  'group:default/payments': 'Payments',
};

/** Like Backstage's own, it knows only the ref at first. */
const presentation: EntityPresentationApi = {
  forEntity(ref) {
    const snapshot = defaultEntityPresentation(ref);
    const primaryTitle = CATALOG[String(ref)] ?? snapshot.primaryTitle;
    return {
      snapshot,
      promise: Promise.resolve({ ...snapshot, primaryTitle }),
    };
  },
};

describe('people and groups on screen', () => {
  it.each([
    ['user:default/ana', 'Ana Lind'],
    [
      'Paused by user:default/ana: incident 12',
      'Paused by Ana Lind: incident 12',
    ],
    [
      'Needs 1 approval from group:default/payments or group:ops/sre.',
      'Needs 1 approval from Payments or ops/sre.',
    ],
    ['Approved by user:default/j.doe.', 'Approved by <b>$& Doe</b>.'],
    ['Rejected by user:default/gone', 'Rejected by gone'],
    [
      'Ask user:default/ana to set owner=group:default/payments or "group:default/payments"',
      'Ask Ana Lind to set owner=group:default/payments or "group:default/payments"',
    ],
    ['registry.example.com/user:v1/x', 'registry.example.com/user:v1/x'],
  ])('%s reads %s', async (text, shown) => {
    render(
      <TestApiProvider apis={[[entityPresentationApiRef, presentation]]}>
        <Named>{text}</Named>
      </TestApiProvider>,
    );
    expect(await screen.findByText(shown)).toBeVisible();
  });

  it('have the name in their ref, in a portal with no presentation API', () => {
    render(
      <TestApiProvider apis={[]}>
        <Named>user:default/ana of group:default/payments</Named>
      </TestApiProvider>,
    );
    expect(screen.getByText('ana of payments')).toBeVisible();
  });
});
