import { Card, Select, Tab, TabList, TabPanel, Tabs } from '@backstage/ui';
import { useNames } from '../display/useNames';
import { FleetDora } from '../dora/FleetDora';
import { Approvals } from './Approvals';
import { Apps } from './Apps';
import { FindCommit } from './FindCommit';
import styles from './FleetPage.module.css';
import { useFleet } from './queries';
import { toView, useFilters } from './useFilters';

// No entity ref looks like this.
const ANYONE = '*';

export function FleetOverview(): JSX.Element {
  const [filters, change] = useFilters();
  const fleet = useFleet(filters);
  const withNames = useNames();
  const { owner } = filters;
  const owners = fleet.data?.owners ?? [];
  const options = [
    { id: ANYONE, label: 'All owners' },
    ...owners.map(each => ({
      id: each.owner,
      label: `${withNames(each.owner)} (${each.apps})`,
    })),
    // A link may name an owner who has no app.
    ...(owner && !owners.some(each => each.owner === owner)
      ? [{ id: owner, label: withNames(owner) }]
      : []),
  ];
  const ownerSelect = (
    <Select
      className={styles.field}
      aria-label="Owner"
      searchable={options.length > 10}
      options={options}
      value={owner ?? ANYONE}
      onChange={key =>
        change({
          owner: key === ANYONE || key === null ? undefined : String(key),
        })
      }
    />
  );
  return (
    <>
      <Approvals />
      <Card className={styles.card}>
        <Tabs
          selectedKey={filters.view ?? 'apps'}
          onSelectionChange={key => change({ view: toView(key) })}
        >
          <TabList aria-label="Views of the fleet">
            <Tab id="apps">Apps</Tab>
            <Tab id="commits">Find a commit</Tab>
            <Tab id="dora">DORA</Tab>
          </TabList>
          <TabPanel id="apps" className={styles.panel}>
            <Apps
              fleet={fleet}
              filters={filters}
              onChange={change}
              ownerSelect={ownerSelect}
            />
          </TabPanel>
          <TabPanel id="commits" className={styles.panel}>
            <FindCommit
              sought={filters.commit ?? ''}
              onSearch={commit => change({ commit })}
            />
          </TabPanel>
          <TabPanel id="dora" className={styles.panel}>
            <FleetDora
              owner={owner}
              stage={filters.stage}
              onStage={stage => change({ stage })}
              ownerSelect={ownerSelect}
            />
          </TabPanel>
        </Tabs>
      </Card>
    </>
  );
}
