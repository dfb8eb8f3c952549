import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import { targetWith } from '../__testUtils__/pipelinesOf';
import { GitHosts } from '../gitHosts/GitHosts';
import type { AppEntity } from '../model/apps';
import type { Snapshot, WorkloadVersion } from '../model/releases/types';
import {
  planReleasePullRequests,
  releasePullRequestSteps,
} from './planReleasePullRequests';

const hostsOf = (integrations: object) =>
  new GitHosts(
    ScmIntegrations.fromConfig(new ConfigReader({ integrations } as never)),
  );

describe('which release pull requests a rollout has', () => {
  const ACME = 'https://github.com/acme';
  type Workload = Partial<WorkloadVersion> & { name: string; origin?: string };
  const release = (commit: string, ...workloads: Workload[]) =>
    ({
      commit,
      definition: { workloads },
      workloads: workloads.map(workload => ({ image: 'i:1', ...workload })),
    }) as unknown as Snapshot;
  const plan = (
    snapshot: Snapshot,
    {
      running = undefined as Snapshot | undefined,
      source = `url:${ACME}/shop/tree/main/.throughline`,
      allowedSources = [`${ACME}/*`],
      target = { allowedOrigins: [`${ACME}/*`] } as object,
      accepted = undefined as Snapshot | undefined,
    } = {},
  ) =>
    releasePullRequestSteps(
      {
        entity: { source } as AppEntity,
        snapshot,
        running,
        accepted,
        target: { base: 'main', wait: false, ...target },
      },
      { gitHosts: hostsOf({}), settings: { allowedSources } },
    ).map(({ repo, workloads }) => [
      repo.replace(`${ACME}/`, ''),
      ...workloads.map(({ name, commit }) => `${name}@${commit}`),
    ]);
  const api = { name: 'api', origin: `${ACME}/api`, commit: 'a1' };
  const cron = { name: 'cron', origin: `${ACME}/API.git`, commit: 'a0' };
  const web = { name: 'web' };

  it("has one for each repo at first, the app's own being the default", () => {
    const own = { name: 'own', origin: `${ACME}/shop.git` };
    expect(plan(release('s1', api, cron, web, own))).toEqual([
      ['api', 'api@a1', 'cron@a0'],
      ['shop', 'web@s1', 'own@s1'],
    ]);
  });

  it('has them only for workloads whose image or commit differs', () => {
    const running = release('s1', api, cron, web);
    const next = (...workloads: Workload[]) =>
      plan(release('s2', ...workloads), { running });
    expect(next(api, cron, web)).toEqual([]);
    expect(next({ ...api, commit: 'a2' }, cron, web)).toEqual([
      ['api', 'api@a2'],
    ]);
    expect(next(api, { ...web, image: 'i:2' })).toEqual([['shop', 'web@s2']]);
  });

  it('needs a commit or a head branch', () => {
    const unknown = release('s1', { ...api, commit: undefined });
    expect(() => plan(unknown)).toThrow('--origin-commit api=SHA');
    expect(
      plan(unknown, { target: { head: 'develop' }, accepted: unknown }),
    ).toEqual([['api', 'api@undefined']]);
  });

  it('writes only where the operator allows', () => {
    for (const origin of ['https://github.com/x/api', `${ACME}/../x/api`])
      expect(() => plan(release('s1', { ...api, origin }))).toThrow(
        'The origin https://github.com/x/api of workload api is not allowed',
      );
    const target = { allowedOrigins: [`${ACME}/api`] };
    expect(plan(release('s1', api), { target })).toHaveLength(1);
    expect(() => plan(release('s1', web), { target })).toThrow(
      'allowedOrigins',
    );
    const allowedSources = [`${ACME}/shop/tree/main`];
    expect(plan(release('s1', web), { allowedSources })).toHaveLength(1);
    const source = 'url:https://github.com/x/y/tree/main/.throughline';
    expect(() => plan(release('s1', web), { source })).toThrow('no origin');
  });

  it("writes by default only to the app's own repo, and to origins that it has had", () => {
    const target = {};
    const refusal = `The origin ${ACME}/api of workload api is not allowed`;
    const other = release('s1', api);
    expect(plan(release('s1', web), { target })).toHaveLength(1);
    expect(() => plan(other, { target })).toThrow(refusal);
    expect(() => plan(other, { target, running: other })).toThrow(refusal);
    expect(() => plan(other, { target, accepted: release('s0', web) })).toThrow(
      refusal,
    );
    expect(plan(other, { target, accepted: other })).toHaveLength(1);
    expect(() =>
      plan(other, { target: { allowedOrigins: [] }, accepted: other }),
    ).toThrow(refusal);
  });

  it.each([
    ['a rollback', 'apply', 'rollback'],
    ['an observed stage', 'observe', undefined],
  ])('has none in %s', async (_, driver, kind) => {
    const target = {
      ...targetWith({ driver }),
      releasePullRequest: { base: 'main' },
    };
    const context: any = { rollout: { target, decision: { kind } } };
    expect(await planReleasePullRequests({} as any, context)).toEqual([]);
  });
});
