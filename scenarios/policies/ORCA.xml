<!-- Optimal reciprocal collision avoidance (van den Berg et al. 2011). -->
<Policies>
  <Policy id="0" OptimizationMethod="global">
    <costfunction name="ORCA"/>
  </Policy>
</Policies>
