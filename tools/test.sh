#!/bin/sh
# `npm test`. The lab often waits for pods, so the checks that have no deadlines take the time that it leaves.
nice -n 19 sh -c 'npm run lint && npm run build:types && npm run test:rules' &
npm run test:lab
lab=$?
wait $! && [ "$lab" = 0 ] && npm run test:unit && npm run test:e2e
