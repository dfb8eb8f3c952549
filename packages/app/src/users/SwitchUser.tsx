import { useApi } from '@backstage/frontend-plugin-api';
import {
  catalogApiRef,
  defaultEntityPresentation,
  EntityRefLinks,
  getEntityRelations,
} from '@backstage/plugin-catalog-react';
import {
  Alert,
  Button,
  Card,
  CardBody,
  Container,
  Flex,
  Text,
} from '@backstage/ui';
import useSWR from 'swr';
import { chosenUser, switchTo } from './chosenUser';

export function SwitchUser(): JSX.Element {
  const catalog = useApi(catalogApiRef);
  const { data, error } = useSWR('demo users', () =>
    catalog.getEntities({
      filter: { kind: 'User', 'metadata.namespace': 'default' },
      order: { field: 'metadata.name', order: 'asc' },
    }),
  );
  const current = chosenUser() ?? 'guest';
  return (
    <Container>
      <Flex direction="column" gap="3">
        <Text as="p">
          These people are made up, and have no passwords. Each browser tab
          keeps its own user, so you can be two people at once.
        </Text>
        {error && (
          <Alert
            role="alert"
            icon
            status="danger"
            title="Could not load the users"
            description={String(error)}
          />
        )}
        {data?.items.map(user => {
          const { name } = user.metadata;
          const title = defaultEntityPresentation(user).primaryTitle;
          return (
            <Card key={name}>
              <CardBody>
                <Flex
                  align="center"
                  justify="between"
                  style={{ flexWrap: 'wrap' }}
                >
                  <div>
                    <Text as="h2" weight="bold">
                      {title}
                    </Text>
                    <Text as="p">
                      Member of{' '}
                      <EntityRefLinks
                        entityRefs={getEntityRelations(user, 'memberOf')}
                        hideIcons
                      />
                    </Text>
                  </div>
                  {name === current ? (
                    <Text>You are signed in as {title}</Text>
                  ) : (
                    <Button
                      variant="secondary"
                      onPress={() => switchTo(name, '/throughline')}
                    >
                      Sign in as {title}
                    </Button>
                  )}
                </Flex>
              </CardBody>
            </Card>
          );
        })}
      </Flex>
    </Container>
  );
}
