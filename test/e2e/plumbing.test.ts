// One process, so that these share a control plane.
import './plumbing/client.js';
import './plumbing/cache.js';
import './plumbing/runtime.js';
