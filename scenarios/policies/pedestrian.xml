<!-- A walking model, fitted to recordings of real crowds. Use it with a population. -->
<Policies>
  <Policy id="0" OptimizationMethod="global" RelaxationTime="0.1" ContactForceScale="0" SeeThroughWalls="false">
    <costfunction name="Walking"/>
  </Policy>
</Policies>
