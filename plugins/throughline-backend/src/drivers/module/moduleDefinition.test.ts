import { arrivalStep } from '@throughline/backstage-plugin-node';
import { z } from 'zod';
import { bindDriver } from '../../config/bindDriver';
import { moduleDefinition } from './moduleDefinition';

const each = arrivalStep({ timeoutMs: 5, deployer: 'Acme' });
const definitionOf = (more: object = {}) =>
  moduleDefinition({
    name: 'acme',
    destination: (settings: unknown) => settings,
    steps: () => ({
      once: [{ kind: 'ship', role: 'check', revision: 'abc', timeoutMs: 9 }],
      each,
    }),
    stepKinds: [{ kind: 'ship' }],
    ...more,
  } as any);

it("copies only a spec's own fields to the steps", () => {
  expect(definitionOf().steps({})).toEqual({
    once: [{ kind: 'ship', timeoutMs: 9 }],
    each,
  });
});

it('refuses a step of a kind that the driver lacks', () => {
  expect(() => definitionOf({ stepKinds: [] }).steps({})).toThrow(
    'no "ship" among its stepKinds',
  );
});

it.each([0, NaN, Infinity])('refuses the timeout %s', timeoutMs => {
  const steps = () => ({ once: [{ kind: 'ship', timeoutMs }], each });
  expect(() => definitionOf({ steps }).steps({})).toThrow(
    'a finite number above 0',
  );
});

it('refuses a workload whose spec it would not deliver', () => {
  const workloads = [
    { name: 'api', file: 'api.yaml' },
    { name: 'web', named: true },
  ];
  const release: any = {
    stage: 'dev',
    snapshot: { definition: { workloads }, workloads: [] },
  };
  expect(definitionOf().rehearse!(null, release)).toMatchObject([
    {
      severity: 'error',
      file: 'api.yaml',
      message: expect.stringContaining('delivers only images and versions'),
    },
  ]);
});

it('needs no key in the stage if all its settings have defaults', () => {
  const settings = z.strictObject({ fleet: z.string().default('north') });
  const { driver } = bindDriver(
    [definitionOf({ settings })],
    { driver: 'acme' },
    {} as any,
  );
  expect(driver.destinations({} as any)).toEqual({ acme: { fleet: 'north' } });
});
