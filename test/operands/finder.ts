import { named } from '../support/operands.js';

/** Looks among rendered objects for the one of a kind and name, or for the first of a kind. */
export const finder = (objects) => (kind, name?) =>
  name ? named(objects, kind, name) : objects.find((object) => object.kind === kind);
