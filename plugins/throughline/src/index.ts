/**
 * The Deployments tab, an overview card and the fleet page: what runs where, and the traces that put it there.
 *
 * @packageDocumentation
 */
export { throughlinePlugin as default } from './plugin';
