import { fireEvent, render, screen } from '@testing-library/react';
import { aSpan } from '../__testUtils__/replies';
import { Waterfall } from './Waterfall';

jest.mock('./useWidth', () => ({ useWidth: () => [undefined, 800] }));
jest.mock('../display/CopyableId', () => ({ CopyableId: () => null }));

it("shows the pod that explains a workload's time, and the others on request", () => {
  const ofPod = (name: string, parentSpanId: string, kind: string, more = {}) =>
    aSpan(name, {
      parentSpanId,
      attributes: {
        'throughline.span.kind': kind,
        'k8s.pod.uid': 'u',
        ...more,
      },
    });
  const spans = [
    aSpan('api', { attributes: { 'throughline.workload.pods': 12 } }),
    ofPod('slowest', 'api', 'pod'),
    ofPod('pull', 'slowest', 'pod-pull', { 'throughline.uncut_seconds': 42 }),
    ofPod('next', 'api', 'pod'),
    ofPod('ready', 'next', 'pod-ready'),
  ];
  render(<Waterfall trace={{ spans } as any} />);
  const rows = () =>
    screen.getAllByRole('listitem').map(row => row.textContent?.split(',')[0]);
  expect(rows()).toEqual(['api', 'slowest', 'pull']);
  expect(
    screen.getByRole('button', { name: /^api, Succeeded, 12 pods,/ }),
  ).toBeTruthy();
  expect(
    screen.getByRole('button', {
      name: /^pull, Succeeded, began earlier, and took 42/,
    }),
  ).toBeTruthy();

  fireEvent.click(screen.getByRole('button', { name: 'Show 1 more pod' }));
  expect(rows()).toEqual(['api', 'slowest', 'pull', 'next', 'ready']);
});
