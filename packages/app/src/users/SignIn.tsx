import { ProxiedSignInPage } from '@backstage/core-components';
import type { SignInPageProps } from '@backstage/plugin-app-react';
import { Alert, Button } from '@backstage/ui';
import { chosenUser, switchTo } from './chosenUser';

/** Asks nothing: a newcomer is the guest until they switch. */
export function SignIn({ onSignInSuccess }: SignInPageProps): JSX.Element {
  const user = chosenUser();
  return user === undefined ? (
    <ProxiedSignInPage onSignInSuccess={onSignInSuccess} provider="guest" />
  ) : (
    <ProxiedSignInPage
      onSignInSuccess={onSignInSuccess}
      provider="demo"
      headers={{ 'x-demo-user': user }}
      ErrorComponent={Refusal}
    />
  );
}

function Refusal({ error }: { error?: Error }): JSX.Element {
  return (
    <Alert
      role="alert"
      icon
      status="danger"
      title={`Could not sign in as ${chosenUser()}`}
      description={error?.message}
      customActions={
        <Button onPress={() => switchTo('guest', '/')}>
          Continue as guest
        </Button>
      }
    />
  );
}
