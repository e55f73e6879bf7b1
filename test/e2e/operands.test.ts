// One process, so that these share a control plane.
import './operands/acceptance.js';
import './operands/scheduling.js';
import './operands/programs.js';
