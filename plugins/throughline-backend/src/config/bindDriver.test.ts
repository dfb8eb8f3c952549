import { ConfigReader } from '@backstage/config';
import { z } from 'zod';
import {
  VIA_ARGOCD,
  VIA_GIT_AND_ARGOCD,
  viaGit,
} from '../__testUtils__/pipelinesOf';
import { moduleDefinition } from '../drivers/module/moduleDefinition';
import type { Stage } from '../model/pipelines';
import { BUILT_IN_DRIVERS, DEFAULT_DRIVER } from '../wiring/builtIn';
import { Pipelines } from './Pipelines';
import { readSettings } from './settings';

/** A module's driver, as small as one can be. */
const acme = (more: object = {}): any => ({
  name: 'acme',
  settings: z.strictObject({ fleet: z.string() }),
  destination: ({ fleet }, { app }) => ({ path: `${fleet}/${app}` }),
  steps: () => ({ once: [{ kind: 'ship' }], each: { kind: 'arrive' } }),
  stepKinds: [{ kind: 'ship' }],
  ...more,
});
const VIA_ACME = { driver: 'acme', acme: { fleet: 'north' } };

/** The stage `dev` of each app, as the backend reads it at start-up. `override` is that of `shop`. */
function start(stage: object, override: object = {}, modules = [acme()]) {
  const drivers = [...BUILT_IN_DRIVERS, ...modules.map(moduleDefinition)];
  const dev = { name: 'dev', cluster: 'local', namespace: 'dev', ...stage };
  const throughline: any = {
    pipelines: { default: { stages: [dev] } },
    apps: { shop: { stages: { dev: override } } },
  };
  const pipelines = new Pipelines(
    readSettings(new ConfigReader({ throughline }), drivers),
    drivers,
    DEFAULT_DRIVER,
  );
  return (app: string) => pipelines.stagesOf('default', app)![0];
}

const destinationsOf = ({ driver }: Stage) =>
  driver.destinations({ app: 'shop', stage: 'dev', cluster: 'local' });

/** Such as `git: commit arrive, to git`. */
function summarize(stage: Stage) {
  const { name, steps } = stage.driver;
  const kinds = [...steps.once, steps.each].map(({ kind }) => kind);
  const to = Object.keys(destinationsOf(stage));
  return `${name}: ${kinds.join(' ')}${to.length > 0 ? `, to ${to.join(' ')}` : ''}`;
}

describe("a stage's driver", () => {
  it.each([
    ['is apply if it names none', {}, 'apply: apply'],
    ["may be a module's", VIA_ACME, 'acme: ship arrive, to acme'],
    [
      'is followed by Argo CD if it is git',
      VIA_GIT_AND_ARGOCD,
      'git: commit merge sync arrive, to git argocd',
    ],
    [
      'is not followed where Argo CD has no settings',
      viaGit(),
      'git: commit arrive, to git',
    ],
    [
      'is not followed by Argo CD if it is another',
      { ...VIA_ARGOCD, ...VIA_ACME },
      'acme: ship arrive, to acme',
    ],
    [
      'is not chosen by settings alone',
      { acme: VIA_ACME.acme },
      'apply: apply',
    ],
  ])('%s', (_, stage, summary) => {
    expect(summarize(start(stage)('shop'))).toBe(summary);
  });

  it.each([
    [{}, 'promotable ownsObjects rendersSpecs'],
    [{ driver: 'observe' }, ''],
    [VIA_GIT_AND_ARGOCD, 'promotable rendersSpecs'],
    [viaGit({ edit: { values: 'values.yaml' } }), 'promotable'],
    [VIA_ARGOCD, 'promotable'],
    [VIA_ACME, 'promotable'],
  ])('with %j gives it the traits "%s"', (stage, wanted) => {
    const traits = Object.entries(start(stage)('shop').traits);
    expect(traits.flatMap(([name, has]) => (has ? name : [])).join(' ')).toBe(
      wanted,
    );
  });

  it('makes its destination of its own settings and the app', () => {
    expect(destinationsOf(start(VIA_ACME)('shop'))).toEqual({
      acme: { path: 'north/shop' },
    });
  });

  it.each([
    [VIA_ARGOCD, false],
    [VIA_GIT_AND_ARGOCD, true],
  ])('with %j knows whether it follows another: %s', (stage, follows) => {
    expect(destinationsOf(start(stage)('shop')).argocd).toMatchObject({
      follows,
    });
  });

  it("may take no settings, if it is a module's", () => {
    const bare = acme({ settings: undefined, destination: () => undefined });
    expect(
      destinationsOf(start({ driver: 'acme' }, {}, [bare])('shop')),
    ).toEqual({ acme: null });
    expect(() => start(VIA_ACME, {}, [bare])).toThrow(/stages\[0\].*"acme"/);
  });
});

describe('one app', () => {
  it.each([
    [
      'does without the sync',
      { argocd: false },
      'git: commit merge arrive, to git',
    ],
    ["is given a module's driver", VIA_ACME, 'acme: ship arrive, to acme'],
    ['is given apply', { driver: 'apply' }, 'apply: apply'],
    [
      'is given the driver that follows',
      { driver: 'argocd' },
      'argocd: sync arrive, to argocd',
    ],
  ])('%s, and the others keep theirs', (_, override, summary) => {
    const stageOf = start(VIA_GIT_AND_ARGOCD, override);
    expect(summarize(stageOf('shop'))).toBe(summary);
    expect(summarize(stageOf('other'))).toBe(
      'git: commit merge sync arrive, to git argocd',
    );
  });

  it("needs no right to Argo CD's Applications without the sync", () => {
    const stageOf = start(VIA_GIT_AND_ARGOCD, { argocd: false });
    const resources = (app: string) =>
      stageOf(app).driver.rights.map(({ resource }) => resource);
    expect(resources('other')).toContain('applications');
    expect(resources('shop')).not.toContain('applications');
  });
});

describe('start-up is refused', () => {
  it.each([
    [
      { driver: 'acme' },
      {},
      'throughline.pipelines.default: stage dev has the acme driver, but no settings for it. Add "acme" to the stage.',
    ],
    [
      {},
      { driver: 'acme' },
      'with throughline.apps.shop: stage dev has the acme driver, but no settings',
    ],
    [VIA_ARGOCD, { argocd: false }, 'has the argocd driver, but no settings'],
    [{ driver: 'acme', acme: {} }, {}, /stages\[0\]\.acme\.fleet/],
    [VIA_ACME, { acme: false }, /apps\.shop\.stages\.dev\.acme/],
    [viaGit(), { git: false }, /apps\.shop\.stages\.dev\.git/],
    [{ driver: 'acne' }, {}, /stages\[0\]\.driver.*"apply".*"acme"/],
  ])('for the stage %j, with the override %j', (stage, override, message) => {
    expect(() => start(stage, override)).toThrow(message);
  });

  it.each([
    [['git']],
    [['acme', 'acme']],
    [['driver']],
    [['namespace']],
    [['name']],
    [['soak']],
  ])('for drivers named %j, as that name is taken', names => {
    const modules = names.map(name => acme({ name }));
    expect(() => start({}, {}, modules)).toThrow(
      `A module adds the driver "${names[0]}", but another driver or a key of a stage has that name. Rename the driver.`,
    );
  });

  it.each(['', 'Acme', 'acme.io'])('for a driver named "%s"', name => {
    expect(() => start({}, {}, [acme({ name })])).toThrow(
      'cannot be a key of a stage',
    );
  });

  it('for a driver that names a step which it cannot run', () => {
    expect(() => start(VIA_ACME, {}, [acme({ stepKinds: [] })])).toThrow(
      'stage dev has the acme driver, which has no "ship" among its stepKinds',
    );
  });
});
