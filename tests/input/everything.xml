<?xml version="1.0" encoding="utf-8"?>
<!-- Every kind of element, each on a line of its own. -->
<Simulation delta_time="0.1" end_time="6">
  <World type="Planar" xmin="-1" xmax="11" ymin="-1" ymax="7">
    <FloorPlan wkt="POLYGON ((0 0, 4.9 0, 4.9 4, 5.1 4, 5.1 0, 10 0, 10 6, 0 6, 0 0))" unit="m"/>
    <Obstacles>
      <Obstacle>
        <Point x="7" y="2"/>
        <Point x="8" y="2"/>
        <Point x="8" y="3"/>
      </Obstacle>
    </Obstacles>
  </World>
  <Policies>
    <Policy id="0" OptimizationMethod="global" SeeThroughWalls="false">
      <costfunction name="ORCA" range="3" timeHorizon="2"/>
    </Policy>
    <Policy id="1" OptimizationMethod="sampling" SamplingType="random" SamplingRadius="maximum speed">
      <costfunction name="RVO" coeff="1.5"/>
    </Policy>
  </Policies>
  <Navigation>
    <Place id="1" area="9,0,10,6" capacity="1.5"/>
    <Place id="2" point="1,5" radius="0.7"/>
    <Door id="3" line="5,4,5,6" open="false" open_at="1 5" close_at="4"/>
    <Journey id="4">
      <Go to="1 2" choose="shares" shares="1 3" wait="0.5"/>
      <Go to="1"/>
    </Journey>
  </Navigation>
  <Sources>
    <Source area="0,0,4,3" count="4" rate="2" journey="4" rad="normal(0.2, 0.01)" pref_speed="uniform(1, 1.5)" vel="0.1,0"/>
    <Source area="6,4,8,6" density="0.5" goal="9,1" policy="1" reaction_time="0"/>
  </Sources>
  <Agents>
    <Agent id="5" rad="0.3" remove_at_goal="true">
      <pos x="1" y="4"/>
      <Journey id="1" reaction_time="0.2"/>
      <Policy id="0"/>
    </Agent>
    <Agent start_time="4">
      <pos x="9" y="5"/>
      <goal x="6" y="1"/>
      <vel x="-0.5" y="0"/>
      <color r="5" g="6" b="7"/>
      <Policy id="1"/>
    </Agent>
  </Agents>
  <Systems>
    <System name="Jitter" every="1"/>
  </Systems>
  <Outputs every="2">
    <MeasurementArea id="6" xmin="0" ymin="0" xmax="4" ymax="6"/>
    <MeasurementLine id="7">
      <Point x="5" y="4"/>
      <Point x="5" y="6"/>
    </MeasurementLine>
    <Processor name="PedestrianVelocity" backSteps="2"/>
    <Processor name="FundamentalDiagramC" id="8" measurementAreaId="6"/>
    <Processor name="PedestrianLineCross" measurementLineId="7" crossing="first"/>
    <Processor name="NumberOverlaps"/>
    <OutputFile name="9" format="csv" processors="8" every="5" start_time="1"/>
  </Outputs>
</Simulation>
