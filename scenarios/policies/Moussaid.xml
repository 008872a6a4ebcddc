<!-- Two rules of thumb (Moussaïd, Helbing and Theraulaz 2011). -->
<Policies>
  <Policy id="0" OptimizationMethod="sampling" RelaxationTime="0.5"
          SamplingBaseDirection="preferred velocity" SpeedSamples="5" AngleSamples="19">
    <costfunction name="Moussaid"/>
  </Policy>
</Policies>
