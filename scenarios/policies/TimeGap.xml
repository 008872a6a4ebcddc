<!-- A simpler walking model, which passes too many through a plain door. Use a radius of 0.1 m. -->
<Policies>
  <Policy id="0" OptimizationMethod="global" SeeThroughWalls="false">
    <costfunction name="TimeGap"/>
  </Policy>
</Policies>
