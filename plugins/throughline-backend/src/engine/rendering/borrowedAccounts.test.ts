import { settingsOf } from '../../__testUtils__/pipelinesOf';
import { assertMayBorrowAccounts } from './borrowedAccounts';

const deployment = {
  kind: 'Deployment',
  spec: { template: { spec: { serviceAccountName: 'api' } } },
};

it.each([
  [
    'fiaas.schibsted.io/v1',
    /or take it over with "throughline adopt shop dev"$/,
  ],
  ['example.com/v1', /or ask the operator .*allowedServiceAccounts$/],
])(
  'offers what can be done about an account that %s owns',
  async (apiVersion, advice) => {
    const account = { metadata: { ownerReferences: [{ apiVersion }] } };
    const context: any = {
      rollout: {
        app: 'shop',
        stage: 'dev',
        target: { platform: { serviceAccounts: { perWorkload: true } } },
      },

      namespace: {
        get: async (kind: string) =>
          kind === 'ServiceAccount' ? account : undefined,
      },
    };
    await expect(
      assertMayBorrowAccounts(
        context,
        [{ name: 'api', objects: [deployment] }] as any,
        settingsOf().tasks,
      ),
    ).rejects.toThrow(advice);
  },
);

it.each(['Deployment', 'StatefulSet'])(
  'lets a %s keep the account that it runs as, and take no other',
  async kind => {
    const object = { ...deployment, kind };
    const borrow = (live?: object) =>
      assertMayBorrowAccounts(
        {
          rollout: {
            app: 'shop',
            target: { platform: { serviceAccounts: { perWorkload: true } } },
          },
          namespace: {
            get: async (asked: string) => (asked === kind ? live : undefined),
          },
        } as any,
        [{ name: 'api', objects: [object] }] as any,
        settingsOf().tasks,
      );
    await expect(borrow(object)).resolves.toBeUndefined();
    await expect(borrow()).rejects.toThrow('may not run as it');
  },
);
