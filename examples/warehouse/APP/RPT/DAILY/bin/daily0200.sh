#!/bin/bash
set -euo pipefail
cd "$AUTO_HOME/warehouse/$1"
awk -F, -v customers="$(wc -l <customers.txt)" \
  'NR > 1 { sum += $2 } END { printf "%.2f EUR from %d customers\n", sum, customers }' revenue.csv | tee daily.txt
