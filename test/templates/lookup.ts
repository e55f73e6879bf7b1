/** Finds things among rendered objects. */

/** The first object of a kind, or the one with that name. */
export const finder = (objects) => (kind, name?) =>
  objects.find((object) => object.kind === kind && (name === undefined || object.metadata.name === name));

export const podOf = (workload) => workload.spec.template.spec;

export const containersOf = (workload) => [...(podOf(workload).initContainers ?? []), ...podOf(workload).containers];
