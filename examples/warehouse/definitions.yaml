# Orders arrive each day and feed two tables and a report. The finance report also needs that day's exchange rates.
systems:
  - {ETL_System: STG, Description: Staging}
  - {ETL_System: DWH, Description: Warehouse}
  - {ETL_System: RPT, Description: Reports}

jobs:
  - job: STG.ORDERS
    Description: Prices the day's orders
    sources: [ORDERS]
    streams: [DWH.CUSTOMERS, DWH.REVENUE]
  - job: STG.RATES
    Description: Keeps the day's exchange rates
    sources: [RATES]
  - job: DWH.CUSTOMERS
    Description: Lists who ordered
  - job: DWH.REVENUE
    Description: Sums the orders by product
    streams: [RPT.DAILY, RPT.FINANCE]
  - job: RPT.DAILY
    Description: The day in one line
    dependencies: [DWH.CUSTOMERS]
  - job: RPT.FINANCE
    Description: Revenue in other currencies
    dependencies: [STG.RATES]
