#!/bin/bash
# Lists who ordered. Steps other than 0100 get the business date.
set -euo pipefail
cd "$AUTO_HOME/warehouse/$1"
tail -n +2 orders.csv | cut -d, -f1 | sort -u | tee customers.txt
