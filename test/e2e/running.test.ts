// One process, so that these share a control plane and a running operator.
import './running/tenants.js';
import './running/optional.js';
import './running/events.js';
import './running/monitoring.js';
