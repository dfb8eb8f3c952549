const KEY = 'demo-user';

/** Kept for each browser tab, so that two tabs can be two people. Absent for the guest. */
export function chosenUser(): string | undefined {
  return sessionStorage.getItem(KEY) ?? undefined;
}

/** Loads the portal anew, since all that it has fetched was for the user before. */
export function switchTo(user: string, path: string): void {
  if (user === 'guest') sessionStorage.removeItem(KEY);
  else sessionStorage.setItem(KEY, user);
  window.location.assign(path);
}
