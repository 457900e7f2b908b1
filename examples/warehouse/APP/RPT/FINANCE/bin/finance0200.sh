#!/bin/bash
set -euo pipefail
cd "$AUTO_HOME/warehouse/$1"
awk -F, 'FNR == 1 { next } NR == FNR { sum += $2; next } { printf "%.2f %s\n", sum * $2, $1 }' revenue.csv rates.csv |
  tee finance.txt
