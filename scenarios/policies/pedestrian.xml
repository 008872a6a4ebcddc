<!-- A time-gap model, fitted to recordings of real crowds. Use a radius of 0.1 m. -->
<Policies>
  <Policy id="0" OptimizationMethod="global" SeeThroughWalls="false">
    <costfunction name="TimeGap"/>
  </Policy>
</Policies>
