#!/bin/bash
# Keeps the day's exchange rates. Step 0100 gets the names of the data files, and starts in their folder.
install -v -D -m 644 "$1" "$AUTO_HOME/warehouse/$TXDATE/rates.csv"
