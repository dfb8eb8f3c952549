import { useAppSearchParams } from '@backstage/frontend-plugin-api';
import { Button, Tab, TabList, TabPanel, Tabs } from '@backstage/ui';
import type { StageStatus } from '@throughline/backstage-plugin-common';
import text from '../display/text.module.css';
import { History } from '../history/History';
import { RolloutPanel } from '../rollout/RolloutPanel';
import type { Choice } from '../rollout/useChosenRollout';
import styles from './Views.module.css';

const PARAMETER = 'view';

type View = 'rollout' | 'history';

/** The view is in the URL. A link to a rollout leaves it out, and so shows that rollout. */
export function useView(): [View, (view: View) => void] {
  const [search, setSearch] = useAppSearchParams();
  const show = (view: View): void => {
    const next = new URLSearchParams(search);
    if (view === 'history') next.set(PARAMETER, view);
    else next.delete(PARAMETER);
    setSearch(next);
  };
  return [search.get(PARAMETER) === 'history' ? 'history' : 'rollout', show];
}

export interface ViewsProps {
  app: string;
  stages: StageStatus[];
  choice: Choice;
  outageShown: boolean;
}

export function Views({
  app,
  stages,
  choice: { id, deliberate, newer, follow },
  outageShown,
}: ViewsProps): JSX.Element {
  const [view, show] = useView();
  return (
    <Tabs
      selectedKey={view}
      onSelectionChange={key => key !== view && show(key as View)}
    >
      <TabList aria-label="Views">
        <Tab id="rollout">Rollout</Tab>
        <Tab id="history">History</Tab>
      </TabList>
      <TabPanel id="rollout" className={styles.view}>
        {newer && (
          <div className={styles.newer}>
            <p className={text.muted}>
              The newest rollout is release {newer.release} in {newer.stage}.
            </p>
            <Button variant="secondary" onPress={() => follow()}>
              Follow the newest
            </Button>
          </div>
        )}
        {id ? (
          <RolloutPanel
            app={app}
            id={id}
            reveal={deliberate}
            outageShown={outageShown}
          />
        ) : (
          <p className={text.muted}>Nothing has been rolled out yet.</p>
        )}
      </TabPanel>
      <TabPanel id="history" className={styles.view}>
        <History app={app} stages={stages} />
      </TabPanel>
    </Tabs>
  );
}
