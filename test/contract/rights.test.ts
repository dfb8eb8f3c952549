import { Pipelines } from '@throughline/backstage-plugin-backend/src/config/Pipelines';
import { readSettings } from '@throughline/backstage-plugin-backend/src/config/settings';
import {
  ARGOCD_NEEDS,
  GATE_NEEDS,
  needsOf,
} from '@throughline/backstage-plugin-backend/src/api/doctor/needs';
import { ConfigReader } from '@backstage/config';
import { RIGHTS_COMPONENTS, rightsOf } from '@throughline/demo';

const place = { cluster: 'main', namespace: 'shop' };
const everyFeature = [
  { ...place, name: 'observed', driver: 'observe' },
  {
    ...place,
    name: 'applied',
    createNamespace: true,
    fiaasApplications: true,
    platform: {
      compatibility: 'fiaas',
      tls: { waitForCertificate: true },
      serviceAccounts: { perWorkload: true, clusterRoles: ['view'] },
    },
  },
];

it('grants in deploy/ all that the doctor asks for, in the folder that it names, and nothing else', () => {
  const pipelines = Object.fromEntries(
    everyFeature.map(stage => [stage.name, { stages: [stage] }]),
  );
  const stages = new Pipelines(
    readSettings(new ConfigReader({ throughline: { pipelines } } as {})),
  ).allStages();
  const asked = [
    ...stages.flatMap(stage => needsOf(stage, true)),
    ...ARGOCD_NEEDS,
    ...GATE_NEEDS,
  ].flatMap(({ grantedBy, verbs, group, resource, name = '' }) =>
    verbs.map(verb => `${grantedBy}: ${verb} ${group}/${resource} ${name}`),
  );

  const base = rightsOf();
  const granted = [
    { folder: 'base', rules: base },
    ...RIGHTS_COMPONENTS.map(folder => ({
      folder,
      rules: rightsOf(folder).slice(base.length),
    })),
  ].flatMap(({ folder, rules }) =>
    rules.flatMap(({ verbs, apiGroups, resources, resourceNames = [] }) =>
      verbs.flatMap(verb =>
        resources!.map(
          resource =>
            `${folder}: ${verb} ${apiGroups}/${resource} ${resourceNames}`,
        ),
      ),
    ),
  );
  expect([...new Set(asked)].sort()).toEqual(granted.sort());
});
